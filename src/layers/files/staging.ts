// A file appears whole or not at all: it is written beside its place, made durable, and then put there.
import * as Either from "effect/Either"
import * as fs from "node:fs"
import { basename, dirname, join } from "node:path"
import { codeOf } from "../../services/domain/causes.ts"

export const syncFolder = (folder: string) => {
  // Windows cannot open a folder, and makes a rename durable by itself.
  if (process.platform === "win32") return
  const descriptor = fs.openSync(folder, "r")
  try {
    fs.fsyncSync(descriptor)
  } finally {
    fs.closeSync(descriptor)
  }
}

const isGone = (pid: number) => {
  try {
    return !process.kill(pid, 0)
  } catch (cause) {
    return codeOf(cause) === "ESRCH"
  }
}

/** A process that is killed cannot remove what it staged, so the next writer to that folder does. */
const removeAbandoned = (folder: string) => {
  for (const name of fs.readdirSync(folder)) {
    const pid = /^\..+\.(\d+)\.awr-tmp$/.exec(name)?.[1]
    if (!pid || !isGone(Number(pid))) continue
    // In a shared folder it may be another user's, which is no reason to refuse this write.
    Either.try(() => fs.unlinkSync(join(folder, name)))
  }
}

/** Writes `content` durably beside `target`, and lets `publish` put it in place. */
export const staged = <A>(
  target: string,
  content: string | Uint8Array,
  mode: number,
  publish: (temporary: string) => A
) => {
  const temporary = join(dirname(target), `.${basename(target)}.${process.pid}.awr-tmp`)
  try {
    removeAbandoned(dirname(target))
    // The name can be guessed, so whatever has it is removed rather than written through.
    fs.rmSync(temporary, { force: true })
    fs.writeFileSync(temporary, content, { flag: "wx", mode, flush: true })
    const result = publish(temporary)
    syncFolder(dirname(target))
    return result
  } finally {
    fs.rmSync(temporary, { force: true })
  }
}
