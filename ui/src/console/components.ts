// The only console components in use: their behaviour is small enough for the host page to copy.
export { Markdown, PageHeader, PageMain, PageShell } from '@iii-dev/console-ui'
