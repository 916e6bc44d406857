import { X } from 'lucide-react'
import { type ReactNode, useId, useLayoutEffect, useRef } from 'react'
import { useAction } from '../data/action'
import { Button, IconButton } from './Button'
import { ErrorText } from './feedback'

interface DialogProps {
  title: string
  size?: 'small' | 'medium' | 'large' | 'palette' | 'picture' | 'screen'
  onClose(): void
  children: ReactNode
}

/** A native modal, open while mounted: it stays inside our CSS scope and escapes the pane's clipping. */
export function Dialog({ title, size = 'small', onClose, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null)
  const titleId = useId()
  useLayoutEffect(() => {
    const dialog = ref.current
    dialog?.showModal()
    dialog?.querySelector<HTMLElement>('[data-initial-focus]')?.focus()
    // Closing before removal hands the focus back to where it was.
    return () => dialog?.close()
  }, [])
  return (
    <dialog
      ref={ref}
      // biome-ignore lint/a11y/noRedundantRoles: the console mutes its shortcuts only under an explicit role
      role="dialog"
      className="kb-dialog"
      data-size={size}
      aria-labelledby={titleId}
      onKeyDown={(event) => {
        if (event.key !== 'Escape' || event.defaultPrevented || event.nativeEvent.isComposing) return
        event.preventDefault()
        onClose()
      }}
      onCancel={(event) => {
        event.preventDefault()
        onClose()
      }}
      // The second half of the double click that opened it lands on the backdrop.
      onMouseDown={({ target, currentTarget, detail }) => target === currentTarget && detail < 2 && onClose()}
    >
      <div className="kb-dialog-head">
        <h2 id={titleId}>{title}</h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </div>
      {children}
    </dialog>
  )
}

interface ConfirmProps {
  title: string
  action: string
  danger?: boolean
  /** Controls under the text. */
  options?: ReactNode
  onConfirm(): Promise<unknown> | undefined
  onClose(): void
  children: ReactNode
}

export function ConfirmDialog({
  title,
  action,
  danger,
  options,
  onConfirm,
  onClose,
  children,
}: ConfirmProps) {
  const { error, run } = useAction()
  const confirm = async () => {
    if (await run(async () => onConfirm())) onClose()
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="kb-dialog-body">
        <p className="kb-faint">{children}</p>
        {options}
        <ErrorText>{error}</ErrorText>
      </div>
      <div className="kb-dialog-foot">
        <Button variant="ghost" data-initial-focus onClick={onClose}>
          Cancel
        </Button>
        <Button variant={danger ? 'danger' : 'primary'} onClick={confirm}>
          {action}
        </Button>
      </div>
    </Dialog>
  )
}
