// The licences of the packages whose code is copied into dist/, which ask to travel with it.
import { readdirSync, readFileSync } from "node:fs"
import { join, resolve } from "node:path"

const folders = new Set()

/** An esbuild plugin. Every build whose output ships needs it. */
export const noteLicences = {
  name: "note-licences",
  setup(build) {
    build.initialOptions.metafile = true
    build.onEnd(({ metafile }) => {
      for (const input of Object.values(metafile?.outputs ?? {}).flatMap(({ inputs }) => Object.keys(inputs))) {
        const [folder] = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input) ?? []
        if (folder) folders.add(resolve(build.initialOptions.absWorkingDir ?? ".", folder))
      }
    })
  }
}

const noticeOf = (folder) => {
  const read = (pattern) =>
    readdirSync(folder).flatMap((file) => (pattern.test(file) ? readFileSync(join(folder, file), "utf8").trim() : []))
  const { name, version } = JSON.parse(read(/^package\.json$/)[0])
  const files = read(/^(licen[cs]e|copying|notice)/i)
  // A few keep it at the end of their README.
  const texts = files.length > 0 ? files : read(/^readme/i).flatMap((it) => /^#*\s*licen[cs]e\b[^]*/im.exec(it) ?? [])
  if (texts.length === 0) throw new Error(`${name} is bundled, but has no licence text`)
  return [`== ${name} ${version} ==`, ...texts].join("\n\n")
}

export const notices = () =>
  `${["AWR's bundles hold code from these packages.", ...new Set([...folders].map(noticeOf).sort())].join("\n\n\n")}\n`
