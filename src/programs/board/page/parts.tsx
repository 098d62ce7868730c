// The small pieces that several sections use.
import type { ComponentChildren } from "preact"
import { useState } from "preact/hooks"
import type { Card, Holder, Problem } from "../model.ts"
import { ago, dateOf, figure, stateOf } from "./words.ts"

export const Copy = ({ text, what }: { text: string; what: string }) => {
  const [said, say] = useState("Copy")
  const copy = async () => {
    say(
      await navigator.clipboard.writeText(text).then(
        () => "Copied",
        () => "Not allowed"
      )
    )
    setTimeout(() => say("Copy"), 1500)
  }
  return (
    <button class="copy" onClick={copy} aria-label={`${said} ${what}`} aria-live="polite">
      {said}
    </button>
  )
}

export const Command = ({ text }: { text: string }) => (
  <span class="command">
    <code>{text}</code>
    <Copy text={text} what={text} />
  </span>
)

export const Age = ({ at, now }: { at: number; now: number }) => (
  <time dateTime={new Date(at).toISOString()} title={dateOf(at)}>
    {ago(at, now)}
  </time>
)

export const State = ({ card }: { card: Card }) => {
  const { tone, name } = stateOf(card)
  return <span class={`pill ${tone}`}>{name}</span>
}

/** The same name always gets the same colour. Steps of the golden angle keep similar names apart. */
const hueOf = (name: string) => ([...name].reduce((sum, sign) => sum + (sign.codePointAt(0) ?? 0), 0) * 137.5) % 360

export const HeldBy = ({ holder, now }: { holder: Holder; now: number }) => (
  <span class={`holder ${holder.presence}`}>
    <span class="avatar" style={{ "--hue": `${hueOf(holder.name)}` }} aria-hidden="true">
      {[...holder.name][0]}
    </span>
    <span class="name">
      <span class="unseen">Held by </span>
      {holder.name}
      {holder.checkout && <small> in {holder.checkout}</small>}
    </span>
    {holder.presence === "active" ? <Age at={holder.last_event_at} now={now} /> : <b>{holder.presence}</b>}
  </span>
)

export const Alert = ({ problem }: { problem: Problem }) => (
  <div class="alert blocked" role="alert">
    <strong>{problem.message}</strong>
    <span>{problem.hint}</span>
  </div>
)

interface PagedProps<A> {
  all: ReadonlyArray<A>
  first: number
  class: string
  children: (entry: A) => ComponentChildren
}

const pageSize = 50

/** Draws only the start of a list, which is what keeps a large project quick. */
export const Paged = <A,>({ all, first, children, class: name }: PagedProps<A>) => {
  const [pages, setPages] = useState(0)
  const due = first + pages * pageSize
  // A button would take the room of the one entry that it hides.
  const shown = all.length === due + 1 ? all.length : due
  const rest = all.length - shown
  const showMore = ({ currentTarget }: { currentTarget: HTMLElement }) => {
    const list = currentTarget.previousElementSibling
    setPages(pages + 1)
    // The button moves or goes, so the keyboard carries on from the first new entry.
    requestAnimationFrame(() => list?.children[shown]?.querySelector<HTMLElement>("a, button")?.focus())
  }
  return (
    <>
      <ul class={name}>{all.slice(0, shown).map(children)}</ul>
      {rest > 0 && (
        <button class="more" data-stop onClick={showMore}>
          Show {rest > pageSize ? `${pageSize} of ${figure(rest)}` : rest} more
        </button>
      )}
    </>
  )
}
