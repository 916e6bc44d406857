# What agent sessions may call without asking. The first match wins; '!' denies.
version: 1
rules:
  # Deleting and restoring are for people.
  - '!kanban::ticket::delete'
  - '!kanban::ticket::restore'
  # These serve the console and the configuration worker.
  - '!kanban::configuration-id'
  - '!kanban::mention::get'
  - '!kanban::mention::search'
  - '!kanban::on-config-change'
  - '!kanban::ui-content'
  - kanban::activity::feed
  - kanban::activity::list
  - kanban::agent::list
  - kanban::board::get
  - kanban::board::progress
  - kanban::comment::create
  - kanban::comment::list
  - kanban::config::info
  - kanban::decision::answer
  - kanban::decision::ask
  - kanban::decision::list
  - kanban::decision::withdraw
  - kanban::ticket::claim
  - kanban::ticket::create
  - kanban::ticket::get
  - kanban::ticket::list
  - kanban::ticket::move
  - kanban::ticket::unclaim
  - kanban::ticket::update
