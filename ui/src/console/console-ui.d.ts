declare module '@iii-dev/console-ui' {
  import type { ComponentProps, ComponentType } from 'react'

  export const PageShell: ComponentType<ComponentProps<'div'>>
  export const PageHeader: ComponentType<import('./types').PageHeaderProps>
  export const PageMain: ComponentType<ComponentProps<'main'>>
  export const Markdown: ComponentType<{ children: string }>
}
