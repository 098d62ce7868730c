import type { ComponentChildren } from "preact"
import { useEffect, useRef } from "preact/hooks"
import type { Item } from "../model.ts"
import { Offers } from "./Actions.tsx"
import { useAnswer, useBoard } from "./board.ts"
import { Changes, Concerns } from "./Changes.tsx"
import { Dependencies } from "./Dependencies.tsx"
import { problemsOf } from "./feed.ts"
import { Answers, Context, Criteria, Evidence, History } from "./ItemParts.tsx"
import { JobRow } from "./Jobs.tsx"
import { NeedRow } from "./Needs.tsx"
import { Alert, Facts, HeldBy, Modal, Part, State } from "./parts.tsx"
import { go } from "./place.ts"

const close = () => go({ item: undefined })

const Details = ({ item }: { item: Item }) => (
  <>
    <Facts notes={item.notes} facts={item.facts} />
    {item.concerns.length > 0 && <Concerns item={item} />}
    <Criteria item={item} />
    {!useBoard().feed.frozen && item.diff_version && <Changes itemKey={item.key} version={item.diff_version} />}
    {item.answers.length > 0 && <Answers item={item} />}
    {item.jobs.length > 0 && (
      <Part name="Attempts">
        <ul class="panel rows records">
          {item.jobs.map((job, at) => (
            <JobRow key={job.id} job={job} open={at === 0 && job.state !== "landed" && job.state !== "waiting"} />
          ))}
        </ul>
      </Part>
    )}
    <Evidence item={item} />
  </>
)

const Contents = ({ itemKey }: { itemKey: string }) => {
  const { feed, view } = useBoard()
  const { value: item, problem, isLoading } = useAnswer("item", { key: itemKey })
  const { value: around } = useAnswer("surroundings", { key: itemKey })
  const card = around?.cards.find(({ key }) => key === itemKey)
  // A gap stands for all of its kind, and names this item only as an example.
  const needs = view.pulse?.needs.filter(({ kind, work }) => kind !== "gap" && work?.key === itemKey) ?? []
  const offered = needs.flatMap(({ offers = [] }) => offers.map(({ kind }) => kind))
  const problems = [...problemsOf(view), ...(problem ? [problem] : [])]
  const isOutdated = !feed.frozen && (problemsOf(view).length > 0 || (item && problem))
  const body = useRef<HTMLDivElement>(null)
  // With the focus here, the arrows scroll the item, also after a step along the graph.
  useEffect(() => body.current?.focus(), [])
  return (
    <div class="sheet" ref={body} tabIndex={-1} aria-busy={isLoading}>
      <div class="line pinned">
        <span class="key">{card?.label ?? itemKey}</span>
        {isOutdated ? <span class="pill blocked">Not up to date</span> : card && <State card={card} />}
        <button class="icon" onClick={close} aria-label="Close" title="Close (Esc)">
          <svg viewBox="0 0 16 16" aria-hidden="true">
            <path d="m3.5 3.5 9 9m0-9-9 9" />
          </svg>
        </button>
      </div>
      <div class="lead">
        <div>
          <h2 id="item-title">{card?.title ?? (around ? "No such work" : "Reading…")}</h2>
          {card?.holder && <HeldBy holder={card.holder} />}
        </div>
        <Offers offers={item?.offers.filter(({ kind }) => !offered.includes(kind)) ?? []} />
      </div>
      {problems.map((it) => (
        <Alert problem={it} />
      ))}
      {needs.length > 0 && (
        <ul class="panel rows">
          {needs.map((need) => (
            <NeedRow key={need.command + need.text} need={{ ...need, work: undefined, run: undefined }} />
          ))}
        </ul>
      )}
      {item && <Details item={item} />}
      {around && card && !isLoading && (
        <Part name="Dependencies">
          <Dependencies card={card} around={around} />
        </Part>
      )}
      {item && <History item={item} />}
      {item?.context && <Context context={item.context} />}
    </div>
  )
}

export const ItemSheet = ({ itemKey, children }: { itemKey: string; children: ComponentChildren }) => (
  <Modal class="item" titleId="item-title" onClose={close}>
    <Contents key={itemKey} itemKey={itemKey} />
    {children}
  </Modal>
)
