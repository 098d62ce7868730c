// Which of the files that appear during a run may be its own.

const inOutputFolder =
  /(?:^|\/)(?:dist|build|out|target|coverage|htmlcov|node_modules|__pycache__|\.[\w.-]+|tmp|temp|(?:test-)?(?:results|reports?|output)|[\w-]*generated)\//

export const isByProduct = (path: string) =>
  /\.(?:log|lcov|out|prof|profraw|pyc|tsbuildinfo)$|(?:^|\/)(?:\.?coverage|lcov|junit|nohup|(?:test[-_]?)?(?:output|results?|log))(?:[./]|$)/i.test(
    path
  ) && !/\.(?:[jt]sx?|py|go|rs)$/.test(path)

const isProgramOrSetting =
  /\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|php|c|cpp|h|sh|toml|ini|cfg)$|(?:^|\/)(?:package\.json|Makefile)$/

/** Nothing shows who made a file. Code outside the folders that tools write to is taken for someone's edit. */
export const mayBeOutput = (path: string) => !isProgramOrSetting.test(path) || inOutputFolder.test(path)
