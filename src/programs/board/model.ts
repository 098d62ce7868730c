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
  /** Those of `needs` that it can do without. */
  readonly optional?: ReadonlyArray<string>
  readonly priority?: string
  readonly owner?: string
  readonly completion?: Completion
  /** Why it waits, or what its holder does next. */
  readonly remark?: string
  readonly holder?: Holder
}

export type WorkName = Pick<Card, "key" | "label" | "title">

/** A search has one group of cards, and any other view has one for each lane. */
export type Group = Lane | "found"

export interface CardQuery {
  readonly q?: string
  readonly goal?: string
  /** How many cards are wanted of a group, if more than its first few. */
  readonly most: Partial<Record<Group, number>>
}

export interface Selection {
  readonly work_total: number
  /** How many of the selected cards are verified. */
  readonly verified: number
  readonly groups: ReadonlyArray<{ readonly name: Group; readonly total: number; readonly cards: ReadonlyArray<Card> }>
}

export interface GoalProgress extends Readonly<Record<Completion | "open", number>> {
  /** Empty for the work that links to no goal. */
  readonly key: string
  readonly title: string
}

/** All the work. It is large, so only a snapshot and other programs take it whole. */
export interface Plan {
  readonly version: string
  readonly cards: ReadonlyArray<Card>
  readonly goals: ReadonlyArray<GoalProgress>
}

/** Something that a person can do now. */
export interface Offer {
  readonly kind: "answer" | "correct" | "approve" | "send_back" | "unblock" | "release" | "cancel" | "reopen"
  readonly work?: WorkName
  /** The ID of the question, for an answer or a correction. */
  readonly question?: string
  /** What to show beside the form, such as the question or the blocker. */
  readonly about?: string
  /** Stands for the state in which it was offered. In any other, the action is refused. */
  readonly seen: string
}

export interface NewTask {
  readonly kind: "add"
  /** The same for each try at sending one form, so that a retry adds nothing twice. */
  readonly form: string
  readonly title: string
  readonly criteria: ReadonlyArray<string>
  readonly after: ReadonlyArray<string>
  readonly priority?: string
  readonly ledger?: string
}

export type ActionRequest =
  NewTask | (Pick<Offer, "kind" | "question" | "seen"> & { readonly work?: string; readonly text?: string })

export interface Acted {
  /** What the command would have printed. */
  readonly said: string
  readonly notices?: ReadonlyArray<string>
}

export interface Need {
  readonly kind: "question" | "review" | "blocker" | "failed_run" | "silent_holder" | "run" | "merge" | "gap"
  readonly work?: WorkName
  readonly text: string
  /** Who asked, did the work or ran the command. */
  readonly by?: string
  readonly since?: number
  readonly command: string
  readonly offers?: ReadonlyArray<Offer>
  /** The key of a failed run. */
  readonly run?: string
}

/** One attempt of `awr run` at a task. */
export interface Job {
  readonly id: string
  readonly work: WorkName
  readonly number: number
  readonly agent: string
  /** `unknown` is an attempt that never ended, and whose runner is no longer heard from. */
  readonly state: "working" | "landing" | "landed" | "failed" | "stuck" | "waiting" | "stopped" | "unknown"
  readonly remark: string
  readonly started_at: number
  readonly ended_at: number | null
}

/** The end of what a run or a job printed. */
export interface Output {
  /** Why there is none. */
  readonly note?: string
  readonly logs: ReadonlyArray<{
    readonly name: string
    readonly text: string
    /** Where the whole log is, if `text` is only its end. */
    readonly rest?: { readonly size: string; readonly path: string }
  }>
}

export interface Finding {
  readonly kind: string
  readonly holds: boolean
  readonly text: string
}

export interface DiffLine {
  /** `@` begins a hunk, and `\` is a remark that is no line of the file. */
  readonly sign: "+" | "-" | " " | "@" | "\\"
  readonly text: string
  readonly before?: number
  readonly after?: number
  readonly findings?: ReadonlyArray<Finding>
}

export interface FileDiff {
  readonly path: string
  readonly change: "new" | "deleted" | "changed"
  readonly added: number
  readonly removed: number
  /** Those about the file as a whole, or about a line that is not shown. */
  readonly findings: ReadonlyArray<Finding>
  readonly lines: ReadonlyArray<DiffLine>
  readonly lines_left_out: number
}

export interface Diff {
  readonly files: ReadonlyArray<FileDiff>
  readonly notes: ReadonlyArray<string>
  /** Present if anything was cut. */
  readonly rest?: { readonly limits: string; readonly command: string }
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
  /** Those of the runs that are under way, or else of one that has just ended. Newest first. */
  readonly jobs: ReadonlyArray<Job>
  /** The paths of the ledgers. */
  readonly ledgers: ReadonlyArray<string>
}

export type Labelled = readonly [name: string, value: string]

/** How many items a graph draws before one, and after it. */
export const mostEachWay = 8

/** An item's card, with those that lie up to two steps from it. */
export interface Surroundings {
  readonly cards: ReadonlyArray<Card>
  /** How many more depend on the item itself. */
  readonly left_out: number
}

export interface Item {
  readonly key: string
  readonly offers: ReadonlyArray<Offer>
  /** The questions that were answered or withdrawn, oldest first. */
  readonly answers: ReadonlyArray<{
    readonly question: string
    readonly asked_by: string
    readonly reply: string
    readonly replied_by: string | null
    readonly offers: ReadonlyArray<Offer>
  }>
  readonly concerns: ReadonlyArray<Finding & { readonly place: string | null }>
  /** Changes whenever its diff may have. Null if nobody has worked on it. */
  readonly diff_version: string | null
  readonly jobs: ReadonlyArray<Job>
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
    /** A `verify` that rewrote its sources has failed. */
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

/** What `awr report` says of a period, in its words. */
export interface Report {
  readonly summary: string
  readonly needs: ReadonlyArray<{ readonly text: string; readonly command: string }>
  readonly tasks: ReadonlyArray<{
    readonly work: WorkName
    readonly outcome: string
    readonly lane: Lane
    /** Such as the agent, the time and the size of the change. What is unknown is left out. */
    readonly facts: ReadonlyArray<Labelled>
    readonly error?: { readonly text: string; readonly output: string }
  }>
  /** The command that shows the rest, if any needs or tasks are left out. */
  readonly rest?: string
  readonly markdown: string
}

export type Query = Readonly<Partial<Record<string, string>>>

/** What the page may ask besides the pulse, by the name of its route. */
export interface Answers {
  readonly cards: Selection
  readonly goals: Pick<Plan, "goals">
  readonly item: Item
  readonly surroundings: Surroundings
  readonly diff: Diff
  readonly output: Output
  readonly report: Report
}

/** What the page is told when it is opened at the address that can act. */
export interface Control {
  readonly person: string
}

/** What a board in a file holds. A large project has more cards than items. */
export interface Frozen {
  readonly pulse: Pulse
  readonly plan: Plan
  readonly items: ReadonlyArray<Item>
  /** Of the last day. */
  readonly report: Report
}
