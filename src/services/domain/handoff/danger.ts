const anyOf = (...patterns: ReadonlyArray<RegExp>) => new RegExp(patterns.map(({ source }) => source).join("|"), "i")

/** Commands that destroy, rewrite history, change the system or publish. */
export const destructiveCommand = anyOf(
  /\b(rm|rmdir|shred|unlink) +[-/~.*$\w]/,
  /\b(del|rd) +\/[a-z]\b|\bRemove-Item\b|\bmkfs\b|\bdd +if=|\bsudo +\w|\bchmod +-R|\s-delete\b/,
  /\bgit +(-C +\S+ +)?(push|rebase|reset +(\S+ +)?--hard|clean +-|branch +-D|checkout +(--|\.)|restore +|filter-(branch|repo)|stash +(drop|clear))/,
  /\bforce[- ]push|\b(drop|truncate) +(table|database|schema)\b|\bdelete +from\b/,
  /\b(curl|wget)\b[^|\n]{0,500}\| *(ba|z)?sh\b|\b(npm|cargo|yarn|pnpm) +publish\b|\bnpm +i(nstall)? +(-g|--global)/,
  /\bterraform +(apply|destroy)|\bkubectl +delete\b|\bdocker +(rm|system +prune)\b/
)

/** Steps that usually need the user's own go-ahead. A match only ever adds a question. */
export const sensitiveStep = anyOf(
  destructiveCommand,
  /\b(delete|deploy|publish|migrat(e|ion)|upload|pay|send +(an? +|the +)?(e-?mail|message)|secrets?|credentials?)\b|\.env\b|\bCI\/CD\b/,
  /\b(schemas?|authentication|access tokens?|calendars?|sharing|system (settings|configuration)|irreversibl[ey])\b/,
  /\binstall\b[^.\n]{0,80}\bglobal(ly)?\b|\b(architecture|public (interface|API)s?|data formats?)\b/,
  /删除|部署|发布|迁移|上传|推送|支付|发送|密钥|系统配置|表结构|认证|令牌|日历|共享|全局安装|架构|公共接口|数据格式|不可逆/
)
