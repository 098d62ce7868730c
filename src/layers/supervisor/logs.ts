import * as Effect from "effect/Effect"
import { closeSync, openSync, writeSync } from "node:fs"
import { Io } from "../../services/domain/errors.ts"
import { KiB } from "../../services/domain/limits.ts"
import { byteSize } from "../../services/domain/text/wording.ts"
import { makeRoomFor, RefusedLink } from "../files/own-files.ts"

const tailBytes = 16 * KiB

export const keepTail = (kept: Buffer, chunk: Buffer) => Buffer.concat([kept, chunk]).subarray(-tailBytes)

/** A log that keeps the first `cap` bytes and the end, and says what it dropped between them. */
export const openLog = (path: string, cap: number) =>
  Effect.acquireRelease(
    Effect.try({
      try: () => openSync(path, "wx", makeRoomFor(path)),
      catch: (cause) =>
        new Io({
          message: `Cannot create ${path}: ${String(cause)}.`,
          hint: cause instanceof RefusedLink ? cause.hint : "Make the .awr folder writable."
        })
    }),
    (descriptor) => Effect.sync(() => closeSync(descriptor))
  ).pipe(
    Effect.map((descriptor) => {
      let seen = 0
      let tail: Buffer = Buffer.alloc(0)
      let lost = false
      // A full disk must not take the command down with it.
      const write = (bytes: Buffer) => {
        try {
          lost ||= writeSync(descriptor, bytes) < bytes.length
        } catch {
          lost = true
        }
      }
      return {
        add: (chunk: Buffer) => {
          const room = Math.max(0, cap - seen)
          seen += chunk.length
          if (room > 0) write(chunk.subarray(0, room))
          if (chunk.length > room) tail = keepTail(tail, chunk.subarray(room))
        },
        /** Returns whether anything is missing from the file. */
        finish: () => {
          const dropped = Math.max(0, seen - cap) - tail.length
          if (dropped > 0)
            write(Buffer.from(`\n[awr: this log is capped at ${byteSize(cap)}; ${dropped} bytes are left out here]\n`))
          write(tail)
          return lost || dropped > 0
        }
      }
    })
  )
