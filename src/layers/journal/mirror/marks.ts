// Small files beside the journal, which a sandbox lets AWR write when it denies the mirror.
import * as Either from "effect/Either"
import * as fs from "node:fs"
import type { mirrorMarks } from "../../../services/Journal.ts"
import { refuseLinks } from "../../files/own-files.ts"
import type { MirrorPlace } from "./place.ts"

type Mark = (typeof mirrorMarks)[number]

const pathOf = ({ journal }: MirrorPlace, mark: Mark) => `${journal}-${mark}`

export const hasMark = (place: MirrorPlace, mark: Mark) => fs.existsSync(pathOf(place, mark))

export const readMark = (place: MirrorPlace, mark: Mark) =>
  Either.getOrUndefined(Either.try(() => fs.readFileSync(refuseLinks(pathOf(place, mark)), "utf8")))

/** The write that a mark is about has succeeded, so a mark that cannot be written fails nothing. */
export const writeMark = (place: MirrorPlace, mark: Mark, text = "") =>
  void Either.try(() => fs.writeFileSync(refuseLinks(pathOf(place, mark)), text, { mode: 0o600 }))

export const removeMark = (place: MirrorPlace, mark: Mark) =>
  void (hasMark(place, mark) && Either.try(() => fs.unlinkSync(pathOf(place, mark))))

export const writeLag = (place: MirrorPlace, revision: number, reason: string) =>
  writeMark(place, "unmirrored", `${revision} ${reason}`)

/** The journal's revision when the mirror last could not be written, and why. */
export const readLag = (place: MirrorPlace) => {
  const [, revision, reason = ""] = /^(\d+) (.*)/.exec(readMark(place, "unmirrored") ?? "") ?? []
  return revision === undefined ? undefined : { revision: Number(revision), reason }
}
