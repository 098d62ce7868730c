// Chooses the items around one, and places them.
import { Graph, layout } from "@dagrejs/dagre"
import { type Card, mostEachWay } from "../model.ts"

export const box = { width: 148, height: 58 }

/** Those next to the item, and those next to them if all fit. Gives the number of its own neighbours left out. */
const reach = (
  key: string,
  step: (keys: ReadonlyArray<string>) => ReadonlyArray<string>,
  rankOf: (key: string) => number
) => {
  const near = [...new Set(step([key]))].sort((a, b) => rankOf(a) - rankOf(b))
  const wider = new Set([...near, ...step(near)])
  return {
    keys: wider.size <= mostEachWay ? [...wider] : near.slice(0, mostEachWay),
    omitted: Math.max(0, near.length - mostEachWay)
  }
}

export interface Point {
  readonly x: number
  readonly y: number
}

/** The layout runs from left to right. For `downward` it is made of turned boxes, and then turned back. */
export const layOutAround = (key: string, cards: ReadonlyMap<string, Card>, downward: boolean) => {
  const turned = ({ x, y }: Point) => (downward ? { x: y, y: x } : { x, y })
  const size = turned({ x: box.width, y: box.height })
  const needsOf = (keys: ReadonlyArray<string>) => keys.flatMap((it) => cards.get(it)?.needs ?? [])
  const dependentsOf = (keys: ReadonlyArray<string>) =>
    [...cards.values()].filter(({ needs }) => needs.some((it) => keys.includes(it))).map((card) => card.key)
  const isOptional = (need = "", of = "") => cards.get(of)?.optional?.includes(need) ?? false
  // What holds the item up must not be what is left out.
  const rankOf = (other: string) => (cards.get(other)?.lane === "done" ? 2 : Number(isOptional(other, key)))
  const [before, after] = [reach(key, needsOf, rankOf), reach(key, dependentsOf, rankOf)]
  const keys = [...new Set([...before.keys, key, ...after.keys])]

  // Nodes go by number, so that no key can collide with a name that the library uses.
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 12, ranksep: 32, edgesep: 8, marginx: 4, marginy: 4 })
  keys.forEach((_, at) => graph.setNode(`${at}`, { width: size.x, height: size.y }))
  keys.forEach((it, at) => {
    // An item that needs itself is told so in words.
    for (const need of needsOf([it]))
      if (need !== it && keys.includes(need)) graph.setEdge(`${keys.indexOf(need)}`, `${at}`, {})
  })
  layout(graph)

  const centre = (name: string): Point => graph.node(name)
  const { width = 0, height = 0 }: { width?: number; height?: number } = graph.graph()
  const extent = turned({ x: width, y: height })
  return {
    downward,
    width: extent.x,
    height: extent.y,
    omitted: before.omitted + after.omitted,
    nodes: keys.map((it, at) => {
      const { x, y } = turned(centre(`${at}`))
      return { key: it, left: x - box.width / 2, top: y - box.height / 2 }
    }),
    edges: graph.edges().map((edge) => {
      const [from, to] = [centre(edge.v), centre(edge.w)]
      const side = (to.x > from.x ? 1 : -1) * (size.x / 2)
      // The library's own bends matter only where an edge must pass a column of boxes.
      const bends: ReadonlyArray<Point> = graph.edge(edge).points.slice(1, -1)
      const passing = bends
        .filter((_, at) => at % 2 === 1)
        .flatMap(({ x, y }) => [
          { x: x - side, y },
          { x: x + side, y }
        ])
      return {
        optional: isOptional(keys[Number(edge.v)], keys[Number(edge.w)]),
        points: [{ x: from.x + side, y: from.y }, ...passing, { x: to.x - side, y: to.y }].map(turned)
      }
    })
  }
}
