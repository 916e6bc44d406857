iii: v1
name: kanban
language: rust
deploy: binary
manifest: Cargo.toml
bin: kanban
license: Apache-2.0
description: A file-backed board on which agents and people plan, claim, discuss and review work.
tags: [kanban, tickets, agents, planning]
runtime:
  kind: rust
scripts:
  install: cargo build --release --locked
  start: exec ./target/release/kanban
dependencies:
  configuration: "0.x"
config:
  data_path: data/kanban
  id_prefix: KAN
  default_status: backlog
  columns:
    - { id: backlog, label: Backlog }
    - { id: todo, label: To do }
    - { id: in_progress, label: In progress }
    - { id: in_review, label: In review }
    - { id: done, label: Done }
  priorities: [low, medium, high, urgent]
  agents_path: agents
