// What the server tells the page. It imports nothing, so that the browser's code is checked without Node's types.

/** The queues of `awr status`, with closed work split into what was done and what was cancelled or archived. */
export type Lane = "current" | "ready" | "waiting" | "blocked" | "done" | "dropped"

export type Completion = "verified" | "confirmed" | "declared"

export interface Problem {
  readonly message: string
  readonly hint: string
}

export interface Holder {
  readonly name: string
  /** Null for the main checkout. */
  readonly checkout: string | null
  readonly presence: "active" | "silent" | "gone"
  readonly last_event_at: number
}

export interface Card {
  readonly key: string
  /** The key as it is printed. */
  readonly label: string
  readonly title: string
  readonly lane: Lane
  readonly goals: ReadonlyArray<string>
  readonly needs: ReadonlyArray<string>
  readonly priority?: string
  readonly owner?: string
  readonly completion?: Completion
  /** Why it waits, or what its holder does next. */
  readonly remark?: string
  readonly holder?: Holder
}

export interface GoalProgress extends Readonly<Record<Completion | "open", number>> {
  /** Empty for the work that links to no goal. */
  readonly key: string
  readonly title: string
}

/** All the work. It is large, and changes only with the sources and the outcomes. */
export interface Plan {
  readonly version: string
  readonly cards: ReadonlyArray<Card>
  readonly goals: ReadonlyArray<GoalProgress>
}

export interface Need {
  readonly kind: "question" | "review" | "blocker" | "failed_run" | "silent_holder" | "gap"
  readonly work?: Pick<Card, "key" | "label" | "title">
  readonly text: string
  readonly since?: number
  readonly command: string
}

/** What changes from minute to minute. It is small. */
export interface Pulse {
  readonly version: string
  readonly plan_version: string
  readonly project: string
  /** Null on the main runtime branch. */
  readonly branch: string | null
  /** By the journal's clock. */
  readonly now: number
  readonly problems: ReadonlyArray<Problem>
  readonly needs: ReadonlyArray<Need>
  /** Work that is held or asks a question. These take the place of the plan's cards. */
  readonly cards: ReadonlyArray<Card>
}

export type Labelled = readonly [name: string, value: string]

export interface Item {
  readonly key: string
  /** Sentences, such as the next action, and short values, such as the priority. */
  readonly notes: ReadonlyArray<Labelled>
  readonly facts: ReadonlyArray<Labelled>
  readonly criteria: ReadonlyArray<{ readonly text: string; readonly verified: boolean; readonly seen: string | null }>
  readonly title_is_criterion: boolean
  readonly evidence: ReadonlyArray<{
    readonly summary: string
    readonly level: string
    readonly command: string | null
    readonly place: string
  }>
  readonly runs: ReadonlyArray<{
    readonly key: string
    readonly command: string
    readonly status: "running" | "succeeded" | "failed" | "unknown"
    readonly outcome: string
    readonly at: number
  }>
  /** Newest first. */
  readonly history: ReadonlyArray<{
    readonly at: number
    readonly type: string
    readonly summary: string
    /** A step on the way to another event, such as a run that is about to start. */
    readonly minor: boolean
  }>
  /** For each list that was cut short, the command that shows the rest. */
  readonly more: { readonly evidence?: string; readonly runs?: string; readonly history?: string }
  readonly context: {
    readonly text: string
    readonly tokens: number
    readonly budget: number
    readonly tokenizer: string
    /** The holder that it was compiled for. */
    readonly reader: string | null
    /** The criteria or hard rules are no longer those that the holder was given. */
    readonly terms_changed: boolean
  } | null
}

/** What a board in a file holds. A large project has more cards than items. */
export interface Frozen {
  readonly pulse: Pulse
  readonly plan: Plan
  readonly items: ReadonlyArray<Item>
}
