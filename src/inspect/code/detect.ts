import { extensionOf, type Language, languageNamed, languageOfFile } from './languages.ts';
import type { CodeSource } from './types.ts';

const SAMPLE_CHARS = 2000;

/** Each sign that is found counts once. The first of a language is all but proof, and counts for three. */
const SIGNS: [Language, RegExp, ...RegExp[]][] = [
  [
    'python',
    /^[ \t]*(?:(?:async )?def \w+\(.*(?::|[,(])[ \t]*$|from [\w.]+ import |import [\w.]+(?: as \w+|(?:, [\w.]+)*)[ \t]*$|class \w+(?:\(.*\))?:[ \t]*$)/m,
    /\b(?:os|subprocess|pickle|cPickle|hashlib|requests|urllib|random|shutil|yaml|cursor|tempfile|sys|dill|httpx|aiohttp|pd|np|asyncio|smtplib|sqlite3|psycopg2)\.[a-z_]+[(.[]/,
    /\b(?:self\.\w|None\b|True\b|False\b|elif |async with |app\.config\[|\bPath\(|print\(|getattr\(|request\.(?:args|form|GET|POST))|(?<![\w.$])open\(/,
    /\bf["']|["']\.format\(|["'] % [\w(]|^[ \t]*(?:if|for|with|while) .*:[ \t]*$|\bdef \w+\(.*\):/m,
  ],
  [
    'javascript',
    /\b(?:const|let) (?:[\w$]+|[{[].*[}\]])(?:: [\w<>[\]]+)? = |\brequire\(["']|^import .*["'];?[ \t]*$|^export (?:default|const|function|class|async)\b|\bconsole\.log\(/m,
    /\bfunction\b[ \w]*\((?!\$)|\) => |\b\w+ => [^'"$\d]|\bvar \w+ = /,
    /\b(?:document|window|JSON|fs|axios|child_process)\.\w|\b(?:inner|outer|insertAdjacent)HTML\b|\$\(['"]|\bMath\.random\b|\breq\.(?:query|body|params)\b|dangerouslySetInnerHTML|\bnew Function\(|\b(?:fetch|setTimeout|setInterval|execSync|knex)\(|\bthis\.\w+ = |\butil\.format\(/,
    /`[^`\n]*\$\{| [=!]== /,
  ],
  [
    'php',
    /<\?(?:php\b|=)|\$_(?:GET|POST|REQUEST|SERVER|COOKIE)\b/,
    /^[ \t]*\$\w+ \.?= /m,
    /\$\w+->\w|\bfunction \w+\(\$|["'] ?\. ?\$\w/,
    /\w\(.*\$\w+.*\);|\w::\w+\(.*\)->|^(?:define|include|require_once)\(['"]/m,
  ],
  [
    'go',
    /^package \w+[ \t]*$|^func (?:\(.*\) )?\w+\(|^import \($|\[\]byte\(/m,
    /\w := |\w\(&\w+\)/,
    /\b(?:fmt|exec|http|os|ioutil)\.[A-Z]\w+\(|\berr != nil\b/,
  ],
  [
    'java',
    /\bpublic (?:final |abstract )?(?:class|interface|enum) |\bSystem\.(?:out|err)\.|^import (?:static )?\w+\.[\w.*]+;|^package [\w.]+;/m,
    /^[ \t]*(?:(?:private|public|protected|static|final) )*(?:[A-Z]\w*(?:<.*>|\[\])?|int|void) \w+(?: = .*;|\(.*\{)/m,
    /\bRuntime\.getRuntime\b|\bClass\.forName\b|\bnew ProcessBuilder\(|\bFiles\.[a-z]|@\w+Mapping\b|\.(?:getParameter|executeQuery|getInstance)\(|@Override\b|\bString\.format\(|\w\.class\b|\.equals\(|\bnew (?:File\w*|ObjectInputStream|Yaml)\(|^[ \t]*String \w+ = /m,
  ],
  [
    'ruby',
    /^[ \t]*(?:class \w+ < [\w:]+[ \t]*$|require(?:_relative)? ["']|puts )|\.each(?:_\w+)? do\b| do \|\w/m,
    /^[ \t]*end[ \t]*$/m,
    /#\{|\bparams\[:|\b(?:Marshal|YAML)\.(?:unsafe_)?load\b|\bFileUtils\.|\.to_[si]\b|\bDigest::|\{ \|\w+(?:, \w+)*\| |\b(?:IO\.popen|File\.open)\(/,
    /^[ \t]*def [\w.?!]+(?:\(.*\))?[ \t]*$/m,
  ],
  [
    'sql',
    /^(?:\s|--.*\n){0,200}(?:SELECT\s[\s\S]*?\bFROM\b|INSERT\s+INTO\b|UPDATE\s+\S+\s+SET\b|DELETE\s+FROM\b|(?:CREATE|ALTER|DROP)\s+(?:OR\s+REPLACE\s+)?(?:TABLE|INDEX|VIEW|USER|ROLE|DATABASE|FUNCTION|PROCEDURE)\b|DECLARE\s+@|WITH\s+\w+\s+AS\s*\()/i,
    /^(?:SELECT|EXEC(?:UTE)?|GRANT|PREPARE|SET @\w+)\b/m,
  ],
  [
    'bash',
    /^[ \t]*(?:(?:if|while) \[\[? |(?:fi|esac|done)[ \t]*$|set -[eux])/m,
    /^[ \t]*(?:\$ )?(?:sudo|chmod|chown|curl|wget|apt(?:-get)?|npm|pip3?|git|docker|cd|rm|mkdir|cat|ls|echo|eval|export|bash|sh|mysql|psql) [^=(]/m,
    /^\w+=\S|"\$[\w{(]/m,
  ],
];

function byShebang(code: string): Language | undefined {
  const words = /^\ufeff?#!(.{1,200})/.exec(code)?.[1]?.trim().split(/\s+/) ?? [];
  return words.map((word) => languageNamed(word.slice(word.lastIndexOf('/') + 1))).find(Boolean);
}

function byKeywords(code: string): Language | undefined {
  const sample = code
    .slice(0, SAMPLE_CHARS)
    .replace(/\r/g, '')
    .replace(/^(.{200}).+$/gm, '$1');
  let best: Language | undefined;
  let bestScore = 0;
  for (const [language, ...signs] of SIGNS) {
    const score = signs.reduce((sum, sign, index) => sum + (sign.test(sample) ? (index === 0 ? 3 : 1) : 0), 0);
    if (score > bestScore) [best, bestScore] = [language, score];
  }
  // Too short to tell, but these read the same in the languages that have them.
  return (
    best ??
    (/(?:^|[=;(] ?)(?:eval|exec|system)\([\w"'`]|= ?["'](?:SELECT|INSERT|UPDATE|DELETE) /m.test(sample)
      ? /;[ \t]*$/m.test(sample)
        ? 'javascript'
        : 'python'
      : undefined)
  );
}

/** The name of the language, which is one of ours if we know it. A name that is given always decides. */
export function detectLanguage(code: string, { language, filename }: CodeSource = {}): string | null {
  if (language?.trim() && language !== 'auto')
    return languageNamed(language) ?? language.trim().toLowerCase().slice(0, 100);
  if (filename === undefined) return byShebang(code) ?? byKeywords(code) ?? null;
  return (
    languageOfFile(filename) ?? byShebang(code) ?? (code.startsWith('<?php') ? 'php' : extensionOf(filename) || null)
  );
}
