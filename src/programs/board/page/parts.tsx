// The small pieces that several sections use.
import type { ComponentChildren } from "preact"
import { useLayoutEffect, useRef, useState } from "preact/hooks"
import type { Card, Holder, Labelled, Problem, WorkName } from "../model.ts"
import { stateOf } from "../states.ts"
import { useBoard } from "./board.ts"
import { linkTo } from "./place.ts"
import { ago, dateOf, figure } from "./words.ts"

export const Copy = ({ text, what, name = "Copy" }: { text: string; what: string; name?: string }) => {
  const [said, say] = useState(name)
  const copy = async () => {
    say(
      await navigator.clipboard.writeText(text).then(
        () => "Copied",
        () => "Not allowed"
      )
    )
    setTimeout(() => say(name), 1500)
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

export const Age = ({ at }: { at: number }) => (
  <time dateTime={new Date(at).toISOString()} title={dateOf(at)}>
    {ago(at, useBoard().view.now)}
  </time>
)

export const State = ({ card }: { card: Card }) => {
  const { tone, name } = stateOf(card)
  return <span class={`pill ${tone}`}>{name}</span>
}

/** The same name always gets the same colour. Steps of the golden angle keep similar names apart. */
const hueOf = (name: string) => ([...name].reduce((sum, sign) => sum + (sign.codePointAt(0) ?? 0), 0) * 137.5) % 360

export const HeldBy = ({ holder }: { holder: Holder }) => (
  <span class={`holder ${holder.presence}`}>
    <span class="avatar" style={{ "--hue": `${hueOf(holder.name)}` }} aria-hidden="true">
      {[...holder.name][0]}
    </span>
    <span class="name" title={[holder.name, holder.checkout].filter(Boolean).join(" in ")}>
      <span class="unseen">Held by </span>
      {holder.name}
      {holder.checkout && <small> in {holder.checkout}</small>}
    </span>
    {holder.presence === "active" ? <Age at={holder.last_event_at} /> : <b>{holder.presence}</b>}
  </span>
)

export const Alert = ({ problem }: { problem: Problem }) => (
  <div class="alert blocked" role="alert">
    <strong>{problem.message}</strong>
    <span>{problem.hint}</span>
  </div>
)

export const Part = ({
  name,
  aside,
  children
}: {
  name: string
  aside?: ComponentChildren
  children: ComponentChildren
}) => (
  <section class="part" aria-label={name}>
    <div class="heading">
      <h3>{name}</h3>
      {aside}
    </div>
    {children}
  </section>
)

/** Notes are sentences, and take a row each. */
export const Facts = ({ notes = [], facts }: { notes?: ReadonlyArray<Labelled>; facts: ReadonlyArray<Labelled> }) => (
  <dl class="facts">
    {[...notes, ...facts].map(([name, value], at) => (
      <div key={name} class={at < notes.length ? "wide" : undefined}>
        <dt>{name}</dt>
        <dd>{value}</dd>
      </div>
    ))}
  </dl>
)

export const WorkLink = ({ work }: { work: WorkName }) => (
  <a class="work" href={linkTo({ item: work.key })} data-stop>
    <span class="key">{work.label}</span> {work.title}
  </a>
)

/** While it is drawn, the browser keeps the focus inside, and afterwards gives it back. */
export const Modal = (props: { class: string; titleId: string; onClose: () => void; children: ComponentChildren }) => {
  const dialog = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => {
    const element = dialog.current
    element?.showModal()
    return () => element?.close()
  }, [])
  return (
    <dialog
      ref={dialog}
      class={props.class}
      aria-labelledby={props.titleId}
      onCancel={props.onClose}
      // A click would also come of selecting text and letting go outside.
      onPointerDown={({ target }) => target === dialog.current && props.onClose()}
    >
      {props.children}
    </dialog>
  )
}

interface ListProps<A> {
  class: string
  children: (entry: A) => ComponentChildren
}

const pageSize = 50

/** The start of a list, and a button that asks for more of it. */
export const ListStart = <A,>(
  props: ListProps<A> & { shown: ReadonlyArray<A>; total: number; onMore: (wanted: number) => void }
) => {
  const { shown, total, onMore } = props
  const list = useRef<HTMLUListElement>(null)
  const firstNew = useRef<number>(undefined)
  // The button moves or goes, so the keyboard carries on from the first new entry.
  useLayoutEffect(() => {
    list.current?.children[firstNew.current ?? -1]?.querySelector<HTMLElement>("a, button")?.focus()
    firstNew.current = undefined
  }, [shown.length])
  const rest = total - shown.length
  return (
    <>
      <ul class={props.class} ref={list}>
        {shown.map(props.children)}
      </ul>
      {rest > 0 && (
        <button class="more" data-stop onClick={() => onMore((firstNew.current = shown.length) + pageSize)}>
          Show {rest > pageSize ? `${pageSize} of ${figure(rest)}` : rest} more
        </button>
      )}
    </>
  )
}

/** Draws only the start of a list that the page has whole. */
export const Paged = <A,>({ all, first, ...list }: ListProps<A> & { all: ReadonlyArray<A>; first: number }) => {
  const [more, setMore] = useState(0)
  const due = Math.max(first, more)
  // A button would take the room of the one entry that it hides.
  const shown = all.length === due + 1 ? all : all.slice(0, due)
  return <ListStart {...list} shown={shown} total={all.length} onMore={setMore} />
}
