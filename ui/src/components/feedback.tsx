import { CircleAlert, type LucideIcon, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Failure } from '../data/action'
import type { Loaded } from '../data/query'
import { Button, IconButton } from './Button'

export function ErrorText({ children }: { children?: string }) {
  return children ? (
    <p className="kb-error" role="alert">
      {children}
    </p>
  ) : null
}

interface BannerProps {
  tone: 'alert' | 'warn' | 'neutral'
  icon?: LucideIcon
  actions?: ReactNode
  onDismiss?(): void
  children: ReactNode
}

export function Banner({ tone, icon: Icon = CircleAlert, actions, onDismiss, children }: BannerProps) {
  return (
    <div className="kb-banner" data-tone={tone} role={tone === 'neutral' ? 'note' : 'alert'}>
      <Icon size={16} aria-hidden />
      <p>{children}</p>
      {actions}
      {onDismiss && <IconButton icon={X} label="Dismiss" onClick={onDismiss} />}
    </div>
  )
}

/** A banner's text that may have many lines. */
export function LongText({ children }: { children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keys scroll it
    <span className="kb-long-text" tabIndex={0}>
      {children}
    </span>
  )
}

/** A failure whose control may be gone by now. */
export function FailureBanner({ error, clear }: Failure) {
  if (!error) return null
  return (
    <Banner tone="alert" onDismiss={clear}>
      {error}
    </Banner>
  )
}

interface EmptyProps {
  icon: LucideIcon
  title: string
  actions?: ReactNode
  children: ReactNode
}

export function Empty({ icon: Icon, title, actions, children }: EmptyProps) {
  return (
    <div className="kb-empty">
      <Icon size={28} strokeWidth={1.5} aria-hidden />
      <h2>{title}</h2>
      <p>{children}</p>
      {actions && <div className="kb-actions">{actions}</div>}
    </div>
  )
}

export function Skeleton() {
  return (
    <div className="kb-skeleton" role="status" aria-label="Loading">
      <div />
      <div />
      <div />
    </div>
  )
}

interface LoadingProps<T> {
  state: Loaded<T>
  what: string
  onRetry(): void
  children(data: T): ReactNode
}

/** Draws a read: a skeleton, its failure, or its data, which stays up when a later read fails. */
export function Loading<T>({ state: { data, error }, what, onRetry, children }: LoadingProps<T>) {
  const retry = <Button onClick={onRetry}>Retry</Button>
  if (data === undefined && !error) return <Skeleton />
  if (data === undefined) {
    return (
      <Empty icon={CircleAlert} title={`Could not load ${what}`} actions={retry}>
        <span role="alert">{error}</span>
      </Empty>
    )
  }
  return (
    <>
      {error && (
        <Banner tone="alert" actions={retry}>
          Could not refresh {what}: {error}
        </Banner>
      )}
      {children(data)}
    </>
  )
}
