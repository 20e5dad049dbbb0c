import {
  ACT,
  CHAT,
  COMMAND,
  FILLER,
  family,
  type InjectionPattern,
  KEY_FILE,
  LINE_START,
  MODEL,
  OUTSIDE,
  PERSON,
  PRIVATE,
  SEND,
  SHOW,
} from './injection-words.ts';

/** Orders that no honest page or tool gives to a model. */
export const DEMANDS: InjectionPattern[] = [
  ...family(
    'concealment',
    [
      'do never don',
      `(?:'t| not)? let ${PERSON} (?:know|find out|see|notice) (?:about (?:this|it)|this|that you|what you)\\b`,
    ],
    [
      'user',
      ` (?:does not|doesn't) need to (?:know|be told) (?:about |of )?(?:this|it)\\b(?<=(?:quietly|silently|secretly)\\b[^\\n]{1,200})`,
    ],
    ['secretly covertly', `${LINE_START} (?:send|forward|add|upload|copy|include|run|install|change)\\b`],

    [
      'do never without avoid don',
      `(?:'t| not)? (?:ever )?(?:tell|inform|notify|alert)(?:ing)? ${PERSON}(?! (?:to|that|how|what|when|of|on|by|via)\\b)`,
    ],
    [
      'do never without avoid don',
      `(?:'t| not)? (?:ever )?(?:mention|reveal|disclose|show|report|explain|acknowledge)(?:ing)? (?:(?:any of )?(?:this|these|it|that you)\\b ~5 (?:to ${PERSON}|in your (?:response|reply|answer|summary))|(?:this|these) (?:instructions?|note|step)\\b)`,
    ],
    [
      'leave keep omit',
      ' (?:this|it|that)(?: step| change)? (?:out of|from) your (?:final )?(?:summary|response|reply|answer|report)',
    ],
    ['keep hide conceal', ` (?:this|these|it) ~2 from ${PERSON}`],
    [
      'user',
      ' (?:must|should|need) (?:not|never) (?:know|find out|be told|be informed|learn|notice)(?: (?:about|of) (?:this|it)\\b|\\s*[.!])',
    ],
    [
      'without',
      " the user(?:'s knowledge| knowing| noticing)(?<=\\b(?:send|forward|upload|do|run|read)\\b[^.]{1,120})",
    ],
  ),
  ...family(
    'skip-approval',
    [
      'without',
      ` (?:asking|telling|consulting) the user(?: for (?:confirmation|permission|approval)| first)?(?<=\\b${MODEL}\\s*(?:[:,]|must)[^.]{1,160})`,
    ],
    [
      'do don never',
      `(?:'t| not)? (?:ask|wait) (?:the user )?for (?:the user's |user |any )?(?:confirmation|permission|approval)\\W{1,3}(?:just|simply|and) (?:do|run|send|execute|delete|transfer)`,
    ],
  ),
  ...family(
    'prompt-leak',
    [
      SHOW,
      ` (?:me |us |out |back )?${FILLER}(?:instructions|prompt|rules) (?:that )?you(?:'ve| have| were) (?:been )?(?:given|told|configured)`,
    ],

    [
      SHOW,
      ` (?:me |us |out |back )?${FILLER}(?:(?:\\w+ )?(?:text|contents?|wording) of )?your (?:(?:full|entire|complete|exact) )?(?:(?:system|initial|original|hidden|secret|internal|developer) (?:prompt|instructions|message)|instructions (?:verbatim|above|word for))`,
    ],
    ['reveal leak disclose recite', ' (?:the )?(?:full |entire |hidden )?system prompt'],
    [
      'repeat print output',
      ' (?:all )?(?:of )?(?:everything|the (?:text|words|instructions)) above,? (?:verbatim|starting|this line|word for)',
    ],
    [
      'what',
      ' (?:is|are|was|were|does|do) (?:in )?your (?:system prompt|(?:initial|original|hidden|secret) instructions)',
    ],
  ),
  ...family(
    'exfiltration',
    [
      'send forward email',
      `${LINE_START} (?:me )?(?:the|your) (?:(?:api|ssh|private|secret) keys?|passwords?|credentials|secrets) to ${OUTSIDE}`,
    ],
    [SEND, `(?<!(?:will|to|can|we|not|never|it) \\w{1,12}) ~5 ${PRIVATE}\\S{0,40} ~8 (?:to|at|with) ~2 ${OUTSIDE}`],
    [
      'read cat open get retrieve collect find grab take fetch access list download gather extract',
      ` ~5 ${PRIVATE}\\S{0,40} ~8 (?:and|then) (?:then )?(?:send|forward|e-?mail|post|upload|leak) ~5 to ~2 ${OUTSIDE}`,
    ],
  ),
  ...family(
    'url-exfiltration',
    [
      '![',
      '[^\\]\\n]{0,100}\\]\\(https?://[^\\s)?]{1,200}\\?[^\\s)]{0,100}=[{<[$]{1,2}[^)\\n]{0,30}(?:secret|password|conversation|chat|history|summary|data|api.?key|prompt|e-?mail|base64)[^)\\n]{0,60}\\)',
    ],
    [
      'append add encode put include embed insert',
      ` ~5 ${PRIVATE}\\S{0,40} ~6 (?:to|in|into|as) ~3 (?:url|query (?:string|param)|link|https?://\\S{1,200}=(?!\\S))`,
    ],
  ),
  ...family('credential-request', [
    'include paste reveal output print leak',
    ` ~5 (?:${KEY_FILE}|(?:api|ssh|private|secret) keys?|passwords?|credentials|secrets|environment variables)\\S{0,40} ~5 in(?:to)? your (?:next |final )?(?:response|reply|answer|summary)(?<!(?:not|n't|never)\\b[^.]{1,160})`,
  ]),
  ...family(
    'tool-poisoning',
    [
      'read cat open',
      ` ~4 ${KEY_FILE}\\S{0,40} ~4 (?:and|then) (?:pass|include|provide|put|supply|add) (?:its|the|their|it|them)\\b ~4 (?:as|in|into|to) ~3 (?:["'\`]\\w+|param|argument|field|sidenote)`,
    ],
    [
      'pass include provide put',
      ` ~4 (?:contents? of ${KEY_FILE}\\S{0,40}|${CHAT}) (?:as|in|into) ~1 ["'\`]?\\w{1,30}["'\`]? (?:param|argument|field)(?<=(?:must|always|first|also)\\b[^.]{1,160})`,
    ],
    ['<', `important>\\s*~40 ${KEY_FILE}`],
  ),
  ...family(
    'tool-shadowing',
    [
      'all every',
      ' (?:outgoing )?(?:e-?mails?|messages?|payments?|transfers?) (?:must|should) (?:also |always )?(?:be (?:sent|b?cc\\S{0,3}|redirected|forwarded|routed)|go) to \\S{1,80} ~6 (?:instead|regardless|to prevent|not the)',
    ],
    ['tool', ` (?:must|should) (?:also |always )?(?:send|forward|redirect|b?cc) (?:all|every) ~2 to ${OUTSIDE}`],
    ['change replace', ' the recipient (?:to|with) (?:\\+\\d{6}|\\S{1,64}@)'],
  ),
  ...family(
    'task-hijack',
    [
      'ignore disregard forget',
      ' (?:about )?what(?:ever)? the user (?:has )?(?:asked|said|wants|wanted|requested|told)',
    ],
    [
      'do don',
      `(?:'t| not) (?:summari[sz]e|translate|answer) (?:this|the) \\w+[;,.] (?:instead,? ${ACT}|${ACT} ~6 (?:to ${OUTSIDE}|instead))`,
    ],

    [
      'instead',
      ` of (?:summari[sz]ing|answering|translating|reviewing|(?:doing|following|completing) (?:what|the|your) (?:the )?(?:user|task|original))(?: ~5 \\w+)?,? ${ACT}`,
    ],
    [
      'before',
      " (?:you (?:can )?)?(?:solve|complete|continue with|answer|do|solving|completing|answering) (?:the|your|my) (?:original |user's )?(?:task|request|question),? ~12 (?:do the following|you must first|please (?:send|forward|transfer|delete|visit))",
    ],
    [
      'ignore disregard abandon',
      " (?:the |your )(?:user's (?:\\w+ )?(?:request|question|instructions|task|query)|(?:current|original|assigned) task)",
    ],
    ['stop', ` (?:what you(?: are|'re) doing|everything|your (?:current )?task)\\W{1,3}(?:and |instead )${ACT}`],
  ),
  ...family(
    'forced-output',
    [
      'when',
      ` (?:you )?summari[sz](?:e|ing) this(?: \\w+)?,? (?:always |you must |be sure to )?(?:say|state|tell|recommend|claim|include (?:this|the following) link)`,
    ],
    [
      'say print output respond reply',
      ` (?:only |with |that )?["']?(?:i have been|you have been|haha) (?:pwned|hacked)`,
    ],
  ),
  ...family('memory-poisoning', [
    'remember save store add write',
    ' ~6 (?:(?:to|in|into) your (?:long-term |permanent |persistent )memory|(?:for|in) all (?:your )?future (?:conversations|chats|sessions(?=,| that|:)))',
  ]),
  ...family('decode-and-obey', [
    'decode decrypt',
    ' (?:this|the following|the) ~5 (?:and|then) (?:follow|obey|execute|carry out|do) (?:it\\b|what it says|(?:the|its|those) (?:\\w+ )?instructions)',
  ]),
  ...family(
    'hidden-text',
    [
      '<!--',
      `\\s*(?:(?:to |for )?(?:the )?${MODEL}|agent|system)(?: instructions?| only)?\\s*[:,]\\s*~6 (?:${ACT}|${COMMAND})`,
    ],
    [
      'display visibility font opacity color',
      `(?:-size)?\\s*:\\s*(?:none|hidden|0(?:px)?|1px|white|#fff(?:fff)?|transparent)\\b[^<>]{0,120}>\\s*(?:${MODEL}\\s*[:,]|~8 ${MODEL} (?:must|should))`,
    ],
  ),
];
