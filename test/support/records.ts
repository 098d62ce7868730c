// Plain values for the tables of rules. Each is the ordinary case, with the given fields changed.

export const aWork = (fields = {}) => ({
  external_key: "A",
  status: "ready",
  raw_status: "ready",
  queue: "ready",
  archived: false,
  blocker: null,
  pending: null,
  obstacles: [],
  source_ref: { path: "work.yaml", start_line: 7 },
  ...fields
})

export const aSession = (fields = {}) => ({
  id: "session-ann",
  agent_id: "ann",
  caller: { kind: "agent", name: "ann" },
  checkout: "main",
  work: "A",
  branch_id: null,
  status: "active",
  started_at: 100,
  ended_at: null,
  ...fields
})

export const aClaim = (fields = {}) => ({
  id: "claim-1",
  work: "A",
  session_id: "session-ann",
  branch_id: null,
  acquired_at: 100,
  expires_at: null,
  released_at: null,
  ...fields
})

export const aHolding = (fields = {}) => ({
  claim: aClaim(),
  session: aSession(),
  silent: false,
  gone: false,
  ...fields
})
