import { KeyRound } from 'lucide-react'
import { Empty } from '../src/components/feedback'
import { Scope } from '../src/console/Scope'
import { useStore } from '../src/lib/store'
import { loginLink } from './login'

/** Stands in for the pages while this browser has no login to the board. */
export function LoginScreen() {
  const link = useStore(loginLink)
  return (
    <main className="host-pane host-login">
      {link !== 'pending' && (
        <Scope>
          <Empty icon={KeyRound} title="Log in to this board">
            {link === 'refused' && <span role="alert">That link has been used, or has expired. </span>}
            Run <code>kanban open</code> in the project’s folder, and open the link that it prints. This tab
            then carries on, with any text that you have not sent.
          </Empty>
        </Scope>
      )}
    </main>
  )
}
