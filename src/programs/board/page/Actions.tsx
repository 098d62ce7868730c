// The buttons that begin an action, and its form. The form stands apart from what offered it, which may go at any time.
import type { ComponentChildren } from "preact"
import { useEffect, useState } from "preact/hooks"
import type { Acted, ActionRequest, Offer, Problem } from "../model.ts"
import { type Intent, useBoard } from "./board.ts"
import { isProblem } from "./feed.ts"
import { Alert, Modal } from "./parts.tsx"
import { drafts } from "./stored.ts"

interface Field {
  readonly name: string
  readonly label: string
  readonly required?: boolean
  readonly oneLine?: boolean
  readonly choices?: ReadonlyArray<string>
}

interface Form {
  readonly name: string
  /** The words on the button that sends it, if not its name. */
  readonly send?: string
  readonly effect: string
  readonly fields: ReadonlyArray<Field>
}

const text = (label: string, required = false) => [{ name: "text", label, required }]

const forms: Record<Intent["kind"], Form> = {
  answer: { name: "Answer", effect: "The agent is told when it goes on.", fields: text("Your answer", true) },
  correct: {
    name: "Correct",
    send: "Replace the answer",
    effect: "The agent is told that the answer has changed.",
    fields: text("The right answer", true)
  },
  approve: { name: "Approve", effect: "The work counts as done, with its concerns on record.", fields: [] },
  send_back: {
    name: "Send back",
    effect: "The work opens again, and its agent is told what to change.",
    fields: text("What has to change", true)
  },
  unblock: { name: "Unblock", effect: "Any agent can take it up again.", fields: text("What to do next") },
  release: {
    name: "Release",
    send: "Release the claim",
    effect: "Its holder loses it, and any agent can go on from the last save.",
    fields: []
  },
  cancel: {
    name: "Cancel task",
    send: "Cancel the task",
    effect: "It is no longer offered. You can reopen it.",
    fields: text("Why")
  },
  reopen: { name: "Reopen", effect: "It is offered to agents again.", fields: text("What is left to do") },
  add: {
    name: "Add a task",
    effect: "It is written to the ledger. Commit that, for the next awr run to take it.",
    fields: [
      { name: "title", label: "Title", required: true, oneLine: true },
      { name: "criteria", label: "Criteria, one on each line" },
      { name: "after", label: "Keys of the work that comes first", oneLine: true },
      { name: "priority", label: "Priority", oneLine: true }
    ]
  }
}

/** With `urgent`, the first is what the entry waits for, unless `children` go before it. */
export const Offers = ({
  offers,
  urgent,
  children
}: {
  offers: ReadonlyArray<Offer>
  urgent?: boolean
  children?: ComponentChildren
}) => {
  const { feed, begin } = useBoard()
  return feed.control && offers.length > 0 ? (
    <div class="offers">
      {children}
      {offers.map((offer, at) => (
        <button
          key={offer.kind}
          class={urgent && !children && at === 0 ? "button main" : "button"}
          onClick={() => begin(offer)}
        >
          {forms[offer.kind].name}
          <span class="unseen"> {offer.question ? offer.about : offer.work?.label}</span>
        </button>
      ))}
    </div>
  ) : null
}

type Values = Readonly<Partial<Record<string, string>>>

const split = (value: string | undefined, at: RegExp) => (value ?? "").split(at).flatMap((it) => it.trim() || [])

const requestOf = (intent: Intent, values: Values): ActionRequest =>
  intent.kind === "add"
    ? {
        kind: "add",
        form: values["form"] ?? "",
        title: values["title"] ?? "",
        criteria: split(values["criteria"], /\n/),
        after: split(values["after"], /[\s,]/),
        priority: values["priority"]?.trim() || undefined,
        ledger: values["ledger"] || undefined
      }
    : { kind: intent.kind, work: intent.work?.key, question: intent.question, seen: intent.seen, text: values["text"] }

/** An answer that came too late is there again when its question is corrected. */
const draftName = (intent: Intent) =>
  intent.kind === "add" ? "add" : (intent.question ?? `${intent.kind} ${intent.work?.key}`)

const Input = ({ field, value = "", onInput }: { field: Field; value?: string; onInput: (value: string) => void }) => {
  const { label, required, oneLine, choices } = field
  const common = {
    value,
    required,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => onInput(currentTarget.value)
  }
  return (
    <label>
      <span>
        {label} {!required && <span class="quiet">(optional)</span>}
      </span>
      {choices ? (
        <select {...common}>
          {["", ...choices].map((choice) => (
            <option value={choice}>{choice}</option>
          ))}
        </select>
      ) : oneLine ? (
        <input {...common} autocomplete="off" />
      ) : (
        <textarea {...common} rows={3} />
      )}
    </label>
  )
}

export const ActionForm = (props: { intent: Intent; onClose: () => void; onDone: (acted: Acted) => void }) => {
  const { intent, onClose, onDone } = props
  const { feed, view } = useBoard()
  const [values, setValues] = useState<Values>(
    () => JSON.parse(drafts.get(draftName(intent)) ?? "null") ?? { form: crypto.randomUUID() }
  )
  const [refusal, setRefusal] = useState<Problem>()
  const [isSending, setSending] = useState(false)
  const { name, send = name, effect, fields } = forms[intent.kind]
  const offer = intent.kind === "add" ? undefined : intent
  const choices = offer ? [] : (view.pulse?.ledgers ?? [])
  const ledger = choices.length > 1 ? [{ name: "ledger", label: "Ledger", choices }] : []

  const change = (field: string, value: string) =>
    setValues((earlier) => {
      const changed = { ...earlier, [field]: value }
      drafts.set(draftName(intent), JSON.stringify(changed))
      return changed
    })

  const submit = async (event: Event) => {
    event.preventDefault()
    if (isSending || !feed.control) return
    setSending(true)
    setRefusal(undefined)
    const answer = await feed.control.act(requestOf(intent, values))
    setSending(false)
    if (isProblem(answer)) return setRefusal(answer)
    drafts.set(draftName(intent), undefined)
    onDone(answer)
    onClose()
  }

  const problem = refusal ?? view.problem
  return (
    <Modal class="action" titleId="action-title" onClose={onClose}>
      <form
        onSubmit={submit}
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) =>
          key === "Enter" && (ctrlKey || metaKey) && currentTarget.requestSubmit()
        }
      >
        <h2 id="action-title">
          {name}
          {offer?.work && ` ${offer.work.label}: ${offer.work.title}`}
        </h2>
        {offer?.about && <p class="about">{offer.about}</p>}
        {[...fields, ...ledger].map((field) => (
          <Input key={field.name} field={field} value={values[field.name]} onInput={(it) => change(field.name, it)} />
        ))}
        <p class="quiet">
          {effect} You act as {feed.control?.person}.
        </p>
        {problem && <Alert problem={problem} />}
        <div class="offers">
          <button type="button" class="button" onClick={onClose}>
            Close
          </button>
          <button class="button main" aria-disabled={isSending}>
            {isSending ? "Sending…" : send}
          </button>
        </div>
      </form>
    </Modal>
  )
}

const doneMs = 10_000

/** What the last action's command said. The region is always there, so that what enters it is read out. */
export const Done = ({ acted, onClose }: { acted: Acted | undefined; onClose: () => void }) => {
  useEffect(() => {
    const timer = setTimeout(onClose, doneMs)
    return () => clearTimeout(timer)
  }, [acted])
  return (
    <div class="done" role="status">
      {acted && (
        <div class="alert verified">
          <p>{[acted.said, ...(acted.notices ?? [])].join("\n")}</p>
          <button class="copy" onClick={onClose}>
            Dismiss
          </button>
        </div>
      )}
    </div>
  )
}
