import { createRoot } from 'react-dom/client'
import { isOffline } from '../src/data/live'
import { App } from './App'
import { followTitle } from './attention'
import { client } from './registry'
import { loadScript, reloadIfChanged } from './script'
import { applyTheme } from './theme'
import { followAddress } from './workspace'

applyTheme()
followTitle()
followAddress()
addEventListener('popstate', followAddress)
loadScript()

let lost = false
client.addConnectionStateListener((state) => {
  if (state === 'connected' && lost) reloadIfChanged()
  lost = isOffline(state)
})

const app = document.getElementById('app')
if (app) createRoot(app).render(<App />)
