// Times commands against `node -e 0`, turn about, so that both meet the same machine.
import { spawnSync } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

export const timed = (argv, { cwd, env, input, stdio }) => {
  const start = performance.now()
  const { status, stdout, stderr } = spawnSync(argv[0], argv.slice(1), {
    cwd,
    env,
    input,
    stdio,
    encoding: "utf8",
    maxBuffer: 2 ** 28
  })
  const ms = performance.now() - start
  if (status !== 0) throw new Error(`${argv.slice(1).join(" ")} failed: ${stderr.slice(0, 500)}`)
  return { ms, stdout }
}

export const emptyNode = (place) => timed([process.execPath, "-e", "0"], place).ms

/** `step(round)` gives the milliseconds of one run. The result is a multiple of an empty Node process. */
export const ratio = async (place, rounds, step) => {
  const [base, own] = [[], []]
  for (let round = 0; round < rounds; round++) {
    // A single slow run has only the empty runs around it to go by.
    for (let extra = rounds === 1 ? 5 : 1; extra > 0; extra--) base.push(emptyNode(place))
    own.push(await step(round))
  }
  return median(own) / median(base)
}

/** The environment under which a Node process leaves its peak memory behind, and a way to read that in MiB. */
export const memoryProbe = (place) => {
  const file = join(place.env.HOME, "peak")
  const probe = new URL("peak-memory.cjs", import.meta.url).pathname
  return {
    place: { ...place, env: { ...place.env, PEAK_MEMORY_FILE: file, NODE_OPTIONS: `--require ${probe}` } },
    peak: () => (existsSync(file) ? Math.round(Number(readFileSync(file, "utf8")) / 1024) : null)
  }
}
