// The Chromium that is on the PATH.
import { execFileSync } from "node:child_process"
import { chromium } from "playwright-core"

export const launchChromium = () =>
  chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
  })

export const wide = { width: 1360, height: 900 }
export const narrow = { width: 390, height: 844 }
