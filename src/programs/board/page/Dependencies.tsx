import { useEffect, useMemo, useRef } from "preact/hooks"
import type { Card, Surroundings } from "../model.ts"
import { stateOf } from "../states.ts"
import { box, layOutAround, type Point } from "./graph-layout.ts"
import { linkTo } from "./place.ts"
import { figure } from "./words.ts"

const px = (length: number) => `${length}px`

const curveThrough = (points: ReadonlyArray<Point>, downward: boolean) =>
  points
    .map(({ x, y }, at) => {
      const last = points[at - 1]
      if (!last) return `M${x} ${y}`
      const [midX, midY] = [(last.x + x) / 2, (last.y + y) / 2]
      return downward ? `C${last.x} ${midY} ${x} ${midY} ${x} ${y}` : `C${midX} ${last.y} ${midX} ${y} ${x} ${y}`
    })
    .join("")

/** On a narrow screen it runs whichever way takes less width. */
const layOut = (key: string, cards: ReadonlyMap<string, Card>) => {
  const across = layOutAround(key, cards, false)
  const down = matchMedia("(max-width: 600px)").matches ? layOutAround(key, cards, true) : across
  return down.width < across.width ? down : across
}

export const Dependencies = ({ card, around }: { card: Card; around: Surroundings }) => {
  const cards = useMemo(() => new Map(around.cards.map((it) => [it.key, it])), [around.cards])
  const { width, height, nodes, edges, omitted, downward } = useMemo(() => layOut(card.key, cards), [card.key, cards])
  const frame = useRef<HTMLDivElement>(null)
  const left = nodes.find(({ key }) => key === card.key)?.left ?? 0
  useEffect(() => frame.current?.scrollTo(left + (box.width - frame.current.clientWidth) / 2 + 16, 0), [left])
  if (edges.length === 0) return <p class="quiet">It depends on nothing, and nothing depends on it.</p>

  const relation = (key: string) => {
    const other = cards.get(key)
    if (card.needs.includes(key)) return card.optional?.includes(key) ? "Can do without " : "Depends on "
    if (!other?.needs.includes(card.key)) return ""
    return other.optional?.includes(card.key) ? "Optional for " : "Needed by "
  }
  const leftOut = omitted + around.left_out
  return (
    <>
      <div class="graph" ref={frame}>
        <div style={{ width: px(width), height: px(height) }}>
          <svg width={width} height={height} aria-hidden="true">
            <marker id="arrow" viewBox="0 0 6 6" refX="6" refY="3" markerWidth="5" markerHeight="5" orient="auto">
              <path d="M0 0 6 3 0 6z" />
            </marker>
            {edges.map(({ points, optional }) => (
              <path
                class={optional ? "edge optional" : "edge"}
                d={curveThrough(points, downward)}
                marker-end="url(#arrow)"
              />
            ))}
          </svg>
          {nodes.map(({ key, left, top }) => {
            const other = cards.get(key)
            const { tone, name } = other ? stateOf(other) : { tone: "blocked", name: "Missing" }
            return (
              <a
                key={key}
                class={`node ${tone}`}
                href={linkTo({ item: key })}
                title={other?.title}
                aria-current={key === card.key}
                style={{ left: px(left), top: px(top), width: px(box.width), height: px(box.height) }}
              >
                <span class="line">
                  <span class="unseen">{relation(key)}</span>
                  <span class="key">{other?.label ?? key}</span>
                  <small>{name}</small>
                </span>
                <span class="title">{other?.title ?? "Not in the ledger"}</span>
              </a>
            )
          })}
        </div>
      </div>
      <p class="quiet">
        Arrows lead from an item to what needs it, up to two steps each way.
        {edges.some(({ optional }) => optional) && " A dashed arrow is optional, and holds nothing up."}
        {leftOut > 0 &&
          ` ${figure(leftOut)} more next to this one are left out, finished ones first; awr work graph --root ${card.label} has them.`}
      </p>
    </>
  )
}
