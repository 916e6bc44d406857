import type { Binding, Host, ObserverHost, Source } from '../src/console/types'

/** The stream of `kanban serve` that carries the calls of an observed function. */
function bindingOf({ function_id, args = {}, filters }: Source, target: string): Binding {
  const type = {
    'kanban::on-change': 'kanban:change',
    'kanban::on-comment': 'kanban:comment',
    'configuration::on-updated': 'configuration',
  }[function_id]
  if (!type) throw new Error(`${function_id} cannot be observed here`)
  const config = type === 'configuration' ? { configuration_id: filters?.['input.id']?.$eq } : args
  return { type, function_id: target, config }
}

/** The same host as the console of iii 0.26 offers it, with none of the names that it dropped. */
export function withObservers({ iii, functionTriggers, triggerRenderers, ...rest }: Host): ObserverHost {
  return {
    ...rest,
    iii: {
      browserId: iii.browserId,
      call: (...call) => iii.trigger(...call),
      on: (id, handler) => iii.on(id, handler),
      observe: (source, target) => iii.registerTrigger?.(bindingOf(source, target)) ?? (() => {}),
      addConnectionStateListener: (listener) => iii.addConnectionStateListener(listener),
    },
    functionCalls: functionTriggers,
    // This page has no chat to draw them in.
    observerRenderers: { register: () => () => {} },
  }
}
