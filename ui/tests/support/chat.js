/**
 * Stands where the console's chat would: sets page.js up a second time, keeps its renderers, and draws
 * what they return on an empty page. Returns, for each item, whether a renderer took it.
 */
export async function drawInChat(page, items, { observers = false } = {}) {
  await page.goto('/')
  return page.evaluate(
    async ([items, observers]) => {
      const [{ default: setup }, { createElement }, { createRoot }] = await Promise.all(
        ['/ui/kanban/page.js', 'react', 'react-dom/client'].map((name) => import(name)),
      )
      const kept = {}
      const keep = (name) => (renderer) => {
        kept[name] = renderer
      }
      const [token] = Object.values(JSON.parse(localStorage.getItem('kanban:tokens')))
      const post = {
        method: 'POST',
        headers: { 'content-type': 'application/json', authorization: `Bearer ${token}` },
      }
      window.opened = []
      setup({
        iii: {
          browserId: 'console-chat',
          [observers ? 'call' : 'trigger']: async (id, payload) =>
            (await fetch(`/call/${id}`, { ...post, body: JSON.stringify(payload) })).json(),
          on: () => () => {},
          [observers ? 'observe' : 'registerTrigger']: () => () => {},
          addConnectionStateListener: () => () => {},
        },
        pages: { register: keep('page') },
        configForms: { register: (_id, Form) => keep('Form')(Form) },
        [observers ? 'functionCalls' : 'functionTriggers']: { register: keep('results') },
        [observers ? 'observerRenderers' : 'triggerRenderers']: { register: keep('triggers') },
        commands: { register: () => () => {} },
        palette: { registerSource: keep('source') },
        mentions: { registerRenderer: keep('mention') },
        panels: { open: (request) => window.opened.push(request) },
      })
      const draw = ({ message, trigger, view, form, method = 'tryRender' }) => {
        if (message) return kept.results.isMatch(message.functionId) ? kept.results[method](message) : null
        if (trigger)
          return kept.triggers.isMatch(trigger.triggerType ?? trigger.functionId)
            ? kept.triggers[method](trigger)
            : null
        if (form)
          return createElement(kept.Form, {
            ...form,
            errors: new Map(form.errors),
            onChange: (next) => window.opened.push(next),
          })
        return createElement(kept.mention.Preview, {
          provider: 'kanban',
          view,
          open: () => window.opened.push(view.open),
        })
      }
      const nodes = items.map(draw)
      const slots = nodes.map((node, at) =>
        createElement(
          'div',
          { key: at, 'data-testid': 'slot' },
          createElement('div', { 'data-iii-ui': 'kanban', style: { display: 'contents' } }, node),
        ),
      )
      const chat = document.createElement('main')
      chat.style.cssText =
        'display: grid; grid-template-columns: minmax(0, 1fr); gap: 12px; padding: 16px; font-family: monospace; background: var(--color-panel)'
      document.getElementById('app').hidden = true
      document.body.append(chat)
      createRoot(chat).render(slots)
      return nodes.map((node) => node !== null)
    },
    [items, observers],
  )
}

/** Makes a real call, and returns it as the chat message that it would be. */
export async function called(kanban, name, input = {}) {
  return { message: { functionId: `kanban::${name}`, input, output: await kanban.call(name, input) } }
}

/** Binds a trigger, and returns a function that resolves to its first delivery. */
export async function subscribe(kanban, type, config) {
  const response = await fetch(
    `${kanban.url}/events?${new URLSearchParams({ type, config: JSON.stringify(config) })}`,
    { headers: kanban.authorization },
  )
  return async () => {
    let text = ''
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
      text += chunk
      const data = text.match(/^data: ?(.+)\n/m)
      if (data) return JSON.parse(data[1])
    }
    throw new Error('the stream ended with no delivery')
  }
}
