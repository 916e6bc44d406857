import { expect } from '@playwright/test'

/** Claims a ticket for a second, and waits for that claim to lapse. */
export async function stall(kanban, id, actor) {
  await kanban.call('ticket::claim', { id, actor, lease_seconds: 1 })
  await expect.poll(async () => (await kanban.get(id)).stalled).toBe(true)
}

/** A board in the middle of a feature, with something of every kind on it. */
export async function seedTeam(kanban) {
  const todo = (title, fields) => ({ title, status: 'todo', ...fields })
  const part = (title, fields) => todo(title, { parent_id: 'KAN-1', ...fields })
  await kanban.create(
    todo('Saved searches', { priority: 'high', assignee: 'tech-lead', labels: ['feature'] }),
    part('Add the saved_searches table', { status: 'done', assignee: 'backend-engineer', labels: ['api'] }),
    part('Store and list searches per account', {
      priority: 'high',
      labels: ['api'],
      description:
        'Expose `searches::save` and `searches::list` on the table from KAN-2.\n\n- A search is a **name** and its filters.\n- Names are unique within an account.',
      acceptance: [
        'A saved search survives a restart',
        'A repeated name is refused',
        'Listing takes one query',
      ],
    }),
    part('Pick a saved search from the toolbar', { labels: ['web'], blocked_by: ['KAN-3'] }),
    part('Keep filters in the address', {
      labels: ['web'],
      acceptance: ['A reload keeps them', 'Back undoes one'],
    }),
    todo('Exports time out above 50,000 rows', { priority: 'urgent', labels: ['bug'] }),
    todo('Retry failed webhooks with backoff', { priority: 'medium', labels: ['api'] }),
    { title: 'Share a search with the whole team', labels: ['feature'] },
    { title: 'Audit log for changes to permissions', priority: 'high', labels: ['security'] },
    { title: 'Drop the v1 export endpoint', labels: ['api', 'cleanup'] },
    {
      title: 'Sign-in loops when the session has expired',
      status: 'done',
      assignee: 'frontend-engineer',
      labels: ['bug'],
    },
    { title: 'Try a second search engine' },
  )
  const [backend, frontend] = ['backend-engineer', 'frontend-engineer']
  await kanban.call('ticket::delete', { id: 'KAN-12' })
  await kanban.call('ticket::claim', { id: 'KAN-5', actor: frontend })
  await kanban.call('ticket::update', { id: 'KAN-5', actor: frontend, check: ['AC-1', 'AC-2'] })
  await kanban.call('ticket::claim', { id: 'KAN-3', actor: backend })
  await kanban.call('ticket::update', { id: 'KAN-3', actor: backend, check: ['AC-1', 'AC-2'] })
  const { comment } = await kanban.call('comment::create', {
    ticket_id: 'KAN-3',
    author: backend,
    body: 'Saving works end to end. KAN-4 can start against the same shapes.',
  })
  await kanban.call('comment::create', {
    ticket_id: 'KAN-3',
    author: 'tech-lead',
    parent_id: comment.id,
    body: 'Good. Keep the list sorted by name.',
  })
  await kanban.call('decision::ask', {
    ticket_id: 'KAN-3',
    author: backend,
    question: 'How many searches may one account save?',
    choices: ['50', '500', 'No limit'],
    recommended: '1',
  })
  await stall(kanban, 'KAN-6', backend)
}
