export const KiB = 1024
export const MiB = 1024 * KiB

export const limits = {
  manifestBytes: 64 * KiB,
  sourceBytes: 64 * MiB,
  /** A report, a JSON argument or a hook payload. */
  inputBytes: MiB,
  reportBytesPerInspection: 16 * MiB,
  /** Of each of a run's two logs. */
  logBytes: 16 * MiB,
  workItems: 200_000,
  scannedFiles: 200_000,
  scanDepth: 32,
  yamlNesting: 64,
  /** Diagnostics are sampled up to here, beside their exact totals. */
  sample: 100
} as const

export const tooManyItems = {
  rule: "work_item_limit",
  message: `There are more work items than the limit of ${limits.workItems}.`,
  repair: "Move finished work to a file that is not a source."
}
