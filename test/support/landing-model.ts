// Plays random Git and AWR steps, beside a model that knows whose code each commit holds.
import { existsSync, rmSync } from "node:fs"
import { join } from "node:path"
import { expect } from "vitest"
import { shopWith } from "./landing.ts"

const keys = Array.from({ length: 12 }, (_, at) => `T${at + 1}`)
const shared = ["shop.js", "till.js"]

// Each task has a place of its own in a shared file, so that only work on the same lines conflicts.
const sharedText = keys.map((key) => `// ${key} begins\n// ${key} ends\n\n\n\n`).join("")

const randomOf = (seed) => {
  let state = Math.imul(seed, 0x9e3779b1)
  return () => {
    state = (state + 0x6d2b79f5) | 0
    const mixed = Math.imul(state ^ (state >>> 15), state | 1)
    return (((mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61)) ^ mixed) >>> 0) / 2 ** 32
  }
}

/**
 * The model never reads a file or asks AWR. A snapshot maps each piece of work to `in` or `reverted`, and Git's steps
 * are three-way merges of snapshots. From Git it takes only the shape of the history, and whether a step conflicts.
 */
const threeWay = (base, ours, theirs, undone = undefined) => {
  const result = { ...ours }
  for (const work of new Set([...Object.keys(base), ...Object.keys(theirs)])) {
    const [was, is] = [base[work] === "in", theirs[work] === "in"]
    if (was !== is) result[work] = is ? "in" : ours[work] && "reverted"
    else if (undone && theirs[work] && !result[work]) result[work] = "reverted"
  }
  return Object.fromEntries(Object.entries(result).filter(([, state]) => state))
}

export const playLandings = async ({ seed, steps, verify, worktrees, looks, script = [] }) => {
  const random = randomOf(seed)
  const pick = (list) => list[Math.floor(random() * list.length)]
  const ledger = pick(["YAML", "checklist", "a file for each task"])
  const ticks = random() < 0.7
  const files = Object.fromEntries(shared.map((path) => [path, sharedText]))
  const main = await shopWith({ ledger, verify, ticks, keys, isChained: false, files })
  const idOf = (place, name = "HEAD") => place.git("rev-parse", name).trim()

  const snapshots = new Map([[idOf(main), {}]])
  const branches = new Map([["main", idOf(main)]])
  const places = [{ ...main, branch: "main", files: {}, isDirty: false }]
  const stashes = []
  /** The latest completion of each task. */
  const works = new Map()
  const story = [
    `seed ${seed}: ${ledger}, ${ticks ? "ticked" : "as it is"}, ${verify ? "with" : "without"} proof files`
  ]
  let serial = 0

  const at = (commit) => snapshots.get(commit)
  const headOf = (place) => branches.get(place.branch)
  const otherBranch = (place) => pick([...branches.keys()].filter((name) => name !== place.branch))
  const freeBranches = () => [...branches.keys()].filter((name) => !places.some(({ branch }) => branch === name))
  const moved = (place, snapshot) => {
    const commit = idOf(place)
    if (!snapshots.has(commit)) snapshots.set(commit, snapshot)
    branches.set(place.branch, commit)
    Object.assign(place, { files: at(commit), isDirty: false })
  }
  /** A step that conflicts is taken back. */
  const attempt = (place, ...words) => {
    try {
      place.git(...words)
      return true
    } catch {
      if (words[0] === "rebase") place.git("rebase", "--abort")
      place.git("reset", "--hard", headOf(place))
      return false
    }
  }
  const commitsIn = (place, ...range) =>
    place
      .git("rev-list", "--parents", ...range)
      .split("\n")
      .map((line) => line.split(" "))
      .filter(([commit, parent]) => at(commit) && at(parent))
  const forkOf = (place, other) => {
    const forks = place.git("merge-base", "--all", "HEAD", other).trim().split("\n")
    return forks.length === 1 ? at(forks[0]) : undefined
  }
  const commit = (place) => {
    if (!place.isDirty) return undefined
    place.commit(`Work ${serial++}`)
    moved(place, place.files)
    return "commit"
  }
  const clean = (step) => (place) => {
    if (commit(place)) story.push(`${place.branch}: commit`)
    return step(place)
  }

  const expected = (place, { id, movers }) => {
    // Lines that a later task has moved are also wherever that task's new file is.
    const statesIn = (snapshot) => [id, ...movers].flatMap((it) => snapshot[it] ?? [])
    const here = statesIn(place.files)
    if (here.length > 0) return here.includes("in") ? "landed" : "reverted"
    const anywhere = [...[...branches.values()].map(at), ...[...places, ...stashes].map((it) => it.files)]
    return anywhere.some((snapshot) => statesIn(snapshot).includes("in")) ? "unmerged" : "abandoned"
  }

  const linesOf = (name) =>
    [0, 1, 2].map((at) => `export const ${name}Part${at} = compute("${name}", ${at})\n`).join("")
  /** Work whose lines are in this checkout as they were last written. */
  const editable = (place) =>
    [...works.values()].filter(
      ({ id, path, lines }) =>
        place.files[id] === "in" && existsSync(join(place.root, path)) && place.read(path).includes(lines)
    )

  const task = (kind) => async (place) => {
    const isNowhere = (work) => places.every((it) => expected(it, work) === "abandoned")
    const lost = [...works.values()].find(isNowhere)
    const key = lost && random() < 0.5 ? lost.key : keys.find((it) => !works.has(it))
    const victim = pick(editable(place))
    if (!key || (["rewrite", "move"].includes(kind) && !victim)) return undefined
    const id = `${key.toLowerCase()}v${serial++}`
    const path =
      kind === "rewrite" ? victim.path : kind === "shared" ? shared[0] : kind === "two" ? shared[1] : `${id}.js`
    const lines = linesOf(id)
    await place.finish(key, () => {
      if (kind === "rewrite") place.edit(path, victim.lines, lines)
      else if (shared.includes(path)) place.edit(path, `// ${key} ends`, `${lines}// ${key} ends`)
      else place.write(path, lines)
      if (kind === "two") place.write(`${id}.js`, linesOf(`${id}More`))
      if (kind !== "move") return
      place.edit(victim.path, victim.lines, "")
      if (place.read(victim.path) === "") rmSync(join(place.root, victim.path))
      place.write(path, victim.lines + lines)
    })
    if (kind === "move") victim.movers.push(id)
    works.set(key, { key, id, path, movers: [], lines: kind === "move" ? "moved" : lines })
    Object.assign(place, { files: { ...place.files, [id]: "in" }, isDirty: true })
    return `${key} (${kind}${["rewrite", "move"].includes(kind) ? ` ${victim.key}` : ""})`
  }

  const merge = (flag) =>
    clean((place) => {
      const other = otherBranch(place)
      const fork = other && forkOf(place, other)
      if (!fork || !attempt(place, "merge", flag, "--no-edit", other)) return undefined
      if (flag === "--squash" && !attempt(place, "commit", "--no-edit")) return undefined
      moved(place, threeWay(fork, place.files, at(branches.get(other)), flag !== "--squash"))
      return `merge ${flag} ${other}`
    })

  const moves = {
    ...Object.fromEntries(["own", "shared", "two", "rewrite", "move"].map((kind) => [kind, task(kind)])),
    commit,
    // A reviewer's fix-up leaves none of the lines as they were.
    fixUp: clean((place) => {
      const work = pick(editable(place))
      if (!work) return undefined
      const lines = linesOf(`fixed${serial++}`)
      place.edit(work.path, work.lines, lines)
      work.lines = lines
      place.isDirty = true
      commit(place)
      return `fix up ${work.key}`
    }),
    branch: (place) => {
      const name = `b${serial++}`
      place.git("checkout", "-b", name)
      branches.set(name, headOf(place))
      place.branch = name
      return "new branch"
    },
    switch: clean((place) => {
      const name = freeBranches().includes("main") && random() < 0.6 ? "main" : pick(freeBranches())
      if (!name) return undefined
      place.git("checkout", name)
      Object.assign(place, { branch: name, files: at(branches.get(name)) })
      return "switched"
    }),
    merge: merge("--no-ff"),
    forward: merge("--ff"),
    squash: merge("--squash"),
    rebase: clean((place) => {
      const other = otherBranch(place)
      if (!other) return undefined
      const copied = commitsIn(
        place,
        "--reverse",
        "--topo-order",
        "--no-merges",
        "--cherry-pick",
        "--right-only",
        `${other}...HEAD`
      )
      if (!attempt(place, "rebase", "--empty=keep", other)) return undefined
      const copies = place.git("rev-list", "--reverse", `${other}..HEAD`).split("\n").filter(Boolean)
      let snapshot = at(branches.get(other))
      if (!copies.every(at)) {
        expect(copies.length).toBe(copied.length)
        for (const [index, [original, parent]] of copied.entries()) {
          snapshot = threeWay(at(parent), snapshot, at(original))
          snapshots.set(copies[index], snapshot)
        }
      }
      moved(place, snapshot)
      return `rebase onto ${other}`
    }),
    pick: clean((place) => {
      const [original, parent] = pick(commitsIn(place, "--no-merges", "--branches", "^HEAD")) ?? []
      if (!original || !attempt(place, "cherry-pick", original)) return undefined
      moved(place, threeWay(at(parent), place.files, at(original)))
      return `cherry-pick ${original.slice(0, 7)}`
    }),
    revert: clean((place) => {
      const [original, parent, merged] = pick(commitsIn(place, "-4", "HEAD")) ?? []
      if (!original || !attempt(place, "revert", "--no-edit", ...(merged ? ["-m", "1"] : []), original))
        return undefined
      moved(place, threeWay(at(original), place.files, at(parent)))
      return `revert ${original.slice(0, 7)}`
    }),
    delete: (place) => {
      const name = pick(freeBranches().filter((it) => it !== "main"))
      if (!name) return undefined
      place.git("branch", "-D", name)
      branches.delete(name)
      return `delete ${name}`
    },
    stash: (place) => {
      if (!place.isDirty) return undefined
      place.git("stash", "-u")
      stashes.push({ base: at(headOf(place)), files: place.files })
      moved(place)
      return "stash"
    },
    pop: clean((place) => {
      if (stashes.length === 0) return undefined
      if (!attempt(place, "stash", "pop")) return void place.git("clean", "-fd")
      const { base, files } = stashes.pop()
      Object.assign(place, { files: threeWay(base, place.files, files), isDirty: true })
      return "stash pop"
    }),
    discard: (place) => {
      if (!place.isDirty) return undefined
      place.git("reset", "--hard")
      place.git("clean", "-fd")
      moved(place)
      return "discard"
    },
    addWorktree: (place) => {
      if (!worktrees || places.length === 3) return undefined
      const branch = `w${serial++}`
      branches.set(branch, headOf(place))
      places.push({ ...place.worktree(branch), branch, files: at(headOf(place)), isDirty: false })
      return `add worktree ${branch}`
    },
    removeWorktree: (place) => {
      if (place === places[0]) return undefined
      main.git("worktree", "remove", "--force", place.top)
      places.splice(places.indexOf(place), 1)
      return "remove worktree"
    }
  }
  const likely = [
    "shared",
    "shared",
    "branch",
    "branch",
    "switch",
    "switch",
    "squash",
    "revert",
    "delete",
    "addWorktree"
  ]

  const seen = []
  const compare = async (place) => {
    const rows = (await place.json("work", "list", "--limit", "100")).items
    const offered = await place.offered()
    for (const work of works.values()) {
      const state = expected(place, work)
      const row = rows.find(({ title }) => /T\d+/.exec(title)[0] === work.key)
      const told = `${story.join("\n")}\n${work.key} as ${place.branch} sees it`
      expect(row.landing?.state, told).toBe(state)
      seen.push(state)
      // Moved lines can be here without their task's tick, and then the ledger has the last word.
      if (state === "landed" && place.files[work.id] !== "in") continue
      expect([row.completion, offered.includes(work.key)], told).toEqual([
        state === "landed" ? "verified" : null,
        state === "abandoned" || state === "reverted"
      ])
    }
  }

  for (let step = 0; step < script.length + steps; step++) {
    const place = step < script.length ? places[0] : pick(places)
    const did = await moves[script[step] ?? pick([...Object.keys(moves), ...likely])](place)
    if (did) story.push(`${place.branch}: ${did} [${headOf(place)?.slice(0, 7)}]`)
    else if (step < script.length) expect.fail(`${script[step]} was not possible:\n${story.join("\n")}`)
    if (did && looks) await compare(pick(places))
  }
  for (const place of places) await compare(place)
  return seen
}
