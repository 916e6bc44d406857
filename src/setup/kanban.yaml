# The settings of this project's kanban board. A change applies at once.

# New tickets get keys such as KAN-1. Old keys stay valid when this changes.
id_prefix: KAN

# Left to right. Agents take work from todo, so the backlog is the place for drafts.
# A column can have a wip_limit, beyond which agents put no more tickets into it.
columns:
  - { id: backlog, label: Backlog }
  - { id: todo, label: To do }
  - { id: in_progress, label: In progress }
  - { id: in_review, label: In review }
  - { id: done, label: Done }
  - { id: canceled, label: Canceled }

# Lowest first. The first is the default.
priorities: [low, medium, high, urgent]

# Who may make a ticket done: anyone, other (nobody who worked on it) or user.
accept_by: other

# What `kanban run` does. A flag of the same name overrides each.
run:
  # agent: claude
  # agents: 3
  # base: main
  # For a new worktree, and again when its lock files change.
  # prepare: npm ci
  # Ignored files that a worktree needs.
  # copy: [.env]
  # reviewer: codex
  # accept: person
  # Work must pass this before you see it, and before it lands.
  # check: npm test
  # checks_at_once: 1
  # Accepted work is merged into the base. With off, you merge it yourself.
  # land: local

# Standing rules that every agent reads before it starts on a ticket.
# guidance: |
#   Done means that the tests pass and the docs are current.

# How long a claim lasts after its holder's last write.
# claim_seconds: 3600

# The folder of board.json.
# data_path: data/kanban
