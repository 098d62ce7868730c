// Tells the commits that were made in a checkout from those that a pull, a merge or a checkout brought in.
import * as Effect from "effect/Effect"
import type { Departure } from "../../services/Git.ts"
import { sha256 } from "../../services/domain/hash.ts"
import { netChanges, type Capture, type PathChange } from "../../services/domain/proof/capture.ts"
import { diffCommits, diffPairs, mergeBaseOf } from "./history.ts"
import { outputLines, type RunGit } from "./process.ts"

const mostMoves = 2000

/** The moves of HEAD, newest first, each as its commit, its time and its reason. */
export const reflogOf = (git: RunGit, most: number) =>
  git(["log", "-g", `-${most}`, "--no-show-signature", "--date=unix", "--format=%H %gd %gs", "HEAD", "--"]).pipe(
    Effect.map(outputLines),
    Effect.orElseSucceed((): ReadonlyArray<string> => [])
  )

export const markOfMove = (move: string) => sha256(move).slice(0, 16)

const replays = /^(?:rebase|pull)[^:]*\((?:pick|reword|edit|squash|fixup|continue)\)/
const makesCommit = (reason: string) =>
  /^(?:commit|cherry-pick|revert|am)\b|: Merge made by/.test(reason) || replays.test(reason)

const movesSince = (reflog: ReadonlyArray<string>, { reflog: mark, at, capture }: Departure) => {
  const moves = reflog.map((line) => {
    const [, commit = "", time, reason = ""] = /^(\w+) \S*\{(\d+)\} ?(.*)/.exec(line) ?? []
    return { commit, time: Number(time) * 1000, reason, isMark: markOfMove(line) === mark }
  })
  const found = moves.findIndex(({ isMark }) => isMark)
  const since = found === -1 ? moves.filter(({ time }) => time > at - 1000) : moves.slice(0, found)
  return since.map((move, index) => ({ ...move, from: since[index + 1]?.commit ?? capture.commit }))
}

/** A rebase keeps a commit's author time and subject, by which its copy is known. */
const commitsBetween = (git: RunGit, from: string | null, to: string) =>
  Effect.map(
    git(["log", "--no-show-signature", "--format=%H %P%x00%at %s", to, ...(from ? [`^${from}`] : []), "--"]),
    (output) =>
      outputLines(output).map((line) => {
        const [ids = "", authored = ""] = line.split("\0")
        const [id = "", ...parents] = ids.split(" ").filter(Boolean)
        return { id, parents, authored }
      })
  )

/** Paths start at the top of the checkout. */
export const baselineOf = Effect.fnUntraced(function* (git: RunGit, departure: Departure, head: string | null) {
  const { commit: start, files } = departure.capture
  if (head === null || head === start) return departure.capture
  const reflog = yield* reflogOf(git, mostMoves)
  const moves = movesSince(reflog, departure)
  const left = start ? yield* commitsBetween(git, head, start) : []
  const earlier = new Set(left.map(({ authored }) => authored))
  const isOwn = ({ id, authored }: (typeof left)[number]) =>
    reflog.length === 0 ||
    moves.some(
      ({ commit, reason }) => commit === id && makesCommit(reason) && !(replays.test(reason) && earlier.has(authored))
    )
  const gained = yield* commitsBetween(git, start, head)
  const own = new Map(gained.filter(isOwn).map(({ id, parents }) => [id, parents]))

  // Below the work's own commits lie its base, on the line of first parents, and the branches that it merged.
  const reached = new Set([head])
  for (const id of reached) for (const parent of own.get(id) ?? []) reached.add(parent)
  let bottom: string | null = head
  while (bottom !== null && own.has(bottom)) bottom = own.get(bottom)?.[0] ?? null
  const merged = [...reached].filter((id) => id !== bottom && !own.has(id))

  // An amend or a reset takes earlier commits back, and that is the work's own doing.
  const hasSwitched = moves.some(({ reason, from, commit }) => /^checkout: /.test(reason) && from !== commit)
  const isRewound =
    left.length > 0 && !hasSwitched && (!bottom || (yield* mergeBaseOf(git, bottom, start ?? bottom)) === bottom)
  const commit = isRewound ? start : bottom

  const brought = new Map<string, PathChange>()
  for (const tip of merged.toReversed()) {
    const fork = commit && (yield* mergeBaseOf(git, commit, tip))
    for (const change of yield* diffCommits(git, fork ?? null, tip)) brought.set(change.path, change)
  }
  const incoming = new Map(
    [...(yield* diffCommits(git, start, commit)), ...brought.values()].map((it) => [it.path, it])
  )

  // The work's own commits may come back beneath others', merged or squashed upstream. They are still its own.
  const buried = moves.filter(
    ({ commit: id, reason }) =>
      !(reached.has(id) && own.has(id)) && /^(?:commit(?: \(amend\))?|cherry-pick|revert|am):/.test(reason)
  )
  const changesOf = (some: typeof moves) =>
    diffPairs(
      git,
      some.toReversed().flatMap(({ from, commit: to }) => (from ? [[from, to] as const] : []))
    )
  const inHistory = yield* changesOf(buried.filter((move) => gained.some(({ id }) => id === move.commit)))
  const returned = netChanges(incoming.size > 0 ? yield* changesOf(buried) : []).filter(
    ({ path, after }) =>
      incoming.has(path) && (incoming.get(path)?.after === after || inHistory.some((it) => it.path === path))
  )
  for (const { path, before } of returned) {
    brought.set(path, {
      path,
      before: incoming.get(path)?.after ?? null,
      after: files.find((it) => it.path === path)?.after ?? before
    })
  }

  const stillThere = files.filter(({ path }) => !incoming.has(path))
  return { commit, files: [...stillThere, ...brought.values()] } satisfies Capture
})
