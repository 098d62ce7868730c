import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks"
import type { Card, Item, Problem, Pulse } from "../model.ts"
import { Dependencies } from "./Dependencies.tsx"
import { type Feed, isProblem } from "./feed.ts"
import { Context, History, Part, Proof } from "./ItemParts.tsx"
import { NeedRow } from "./Needs.tsx"
import { Alert, HeldBy, State } from "./parts.tsx"
import { go } from "./place.ts"

interface Props {
  itemKey: string
  feed: Feed
  pulse: Pulse
  cards: ReadonlyMap<string, Card>
  now: number
}

/** Asks again whenever the board changes, and as time passes, since a run can be lost without an event. */
const useItem = ({ itemKey, feed, pulse, now }: Props) => {
  const [answer, setAnswer] = useState<Item | Problem | "loading" | "left out">("loading")
  useEffect(() => {
    let wanted = true
    void feed.item(itemKey).then((found) => wanted && setAnswer(found ?? "left out"))
    return () => void (wanted = false)
  }, [pulse.version, now])
  return answer
}

const Facts = ({ item }: { item: Item }) => (
  <dl class="facts">
    {[...item.notes, ...item.facts].map(([name, value], at) => (
      <div key={name} class={at < item.notes.length ? "wide" : undefined}>
        <dt>{name}</dt>
        <dd>{value}</dd>
      </div>
    ))}
  </dl>
)

const Contents = (props: Props) => {
  const { itemKey, pulse, cards, now } = props
  const answer = useItem(props)
  const item = typeof answer === "object" && !isProblem(answer) ? answer : undefined
  const card = cards.get(itemKey)
  // A gap stands for all of its kind, and names this item only as an example.
  const needs = pulse.needs.filter(({ kind, work }) => kind !== "gap" && work?.key === itemKey)
  const body = useRef<HTMLDivElement>(null)
  // With the focus here, the arrows scroll the item, also after a step along the graph.
  useEffect(() => body.current?.focus(), [])
  return (
    <div class="sheet" ref={body} tabIndex={-1} aria-busy={answer === "loading"}>
      <header>
        <div class="line">
          <span class="key">{card?.label ?? itemKey}</span>
          {card && <State card={card} />}
          {card?.holder && <HeldBy holder={card.holder} now={now} />}
          <button class="icon" onClick={() => go({ item: undefined })} aria-label="Close" title="Close (Esc)">
            <svg viewBox="0 0 16 16" aria-hidden="true">
              <path d="m3.5 3.5 9 9m0-9-9 9" />
            </svg>
          </button>
        </div>
        <h2 id="item-title">{card?.title ?? "No such work"}</h2>
      </header>
      {typeof answer === "object" && isProblem(answer) && <Alert problem={answer} />}
      {answer === "left out" && card && (
        <p class="alert waiting">
          This snapshot leaves out the item's criteria, evidence, history and context. awr board shows them.
        </p>
      )}
      {needs.length > 0 && (
        <ul class="panel rows">
          {needs.map((need) => (
            <NeedRow need={{ ...need, work: undefined }} now={now} />
          ))}
        </ul>
      )}
      {item && <Facts item={item} />}
      {card && answer !== "loading" && (
        <Part name="Dependencies">
          <Dependencies card={card} cards={cards} />
        </Part>
      )}
      {item && <Proof item={item} now={now} />}
      {item && <History item={item} now={now} />}
      {item?.context && <Context context={item.context} />}
    </div>
  )
}

/** A modal dialog, so the browser keeps the focus inside and gives it back afterwards. */
export const ItemSheet = ({ itemKey, ...props }: Omit<Props, "itemKey"> & { itemKey: string | undefined }) => {
  const dialog = useRef<HTMLDialogElement>(null)
  const open = itemKey !== undefined
  useLayoutEffect(() => (open ? dialog.current?.showModal() : dialog.current?.close()), [open])
  const close = () => go({ item: undefined })
  return (
    <dialog
      ref={dialog}
      aria-labelledby="item-title"
      onCancel={close}
      onClick={({ target }) => target === dialog.current && close()}
    >
      {open && <Contents key={itemKey} itemKey={itemKey} {...props} />}
    </dialog>
  )
}
