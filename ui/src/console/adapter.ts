// The console of iii 0.26 has observers in place of triggers. The pages speak only the earlier API.
import type { Binding, Host, ObserverActivity, ObserverHost, Source } from './types'

const FUNCTIONS: Record<string, string> = {
  'kanban:change': 'kanban::on-change',
  'kanban:comment': 'kanban::on-comment',
}

const triggerTypeOf = (functionId: string): string =>
  Object.keys(FUNCTIONS).find((type) => FUNCTIONS[type] === functionId) ?? functionId

function sourceOf({ type, config }: Binding): Source {
  if (type !== 'configuration') return { function_id: FUNCTIONS[type] ?? type, args: config }
  return {
    function_id: 'configuration::on-updated',
    filters: {
      'input.id': { $eq: config.configuration_id },
      'input.event_type': { $in: config.event_types },
    },
  }
}

const asTriggerActivity = ({ functionId, args, ...rest }: ObserverActivity) => ({
  ...rest,
  triggerType: triggerTypeOf(functionId),
  config: args,
})

export function adapt(host: Host | ObserverHost): Host {
  if (!('functionCalls' in host)) return host
  const { iii, observerRenderers } = host
  return {
    ...host,
    iii: {
      browserId: iii.browserId,
      trigger: (...call) => iii.call(...call),
      on: (id, handler) => iii.on(id, handler),
      registerTrigger: (binding) => iii.observe(sourceOf(binding), binding.function_id),
      addConnectionStateListener: (listener) => iii.addConnectionStateListener(listener),
    },
    functionTriggers: host.functionCalls,
    triggerRenderers: observerRenderers && {
      register: ({ id, isMatch, tryRender, tryRenderDisplay }) =>
        observerRenderers.register({
          id,
          isMatch: (functionId) => isMatch(triggerTypeOf(functionId)),
          tryRender: (activity) => tryRender(asTriggerActivity(activity)),
          tryRenderDisplay: (activity) => tryRenderDisplay?.(asTriggerActivity(activity)),
        }),
    },
  }
}
