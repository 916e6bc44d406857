// Stand-ins for the four console components that page.js imports.
export { Markdown } from './Markdown'
export { PageHeader, PageMain, PageShell } from './page'
