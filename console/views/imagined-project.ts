import type { Client } from '../service/client.ts';
import type { Fact, Question, Verdict } from '../service/types.ts';

/** Each round may go one folder deeper. */
const MOST_ROUNDS = 20;
const HOME = /^\/(?:root|(?:home|Users)\/[^/]+)(?=\/|$)/;

/** A pasted call has no machine, so the playground answers the service's questions about this one. */
export interface Project {
  folder: string;
  branch: string;
  hasUnsavedWork: boolean;
}

export interface TriedCall {
  tool: string;
  args: object;
}

const homeOf = (folder: string): string => HOME.exec(folder)?.[0] ?? '/home/you';

/** The usual secret files are there, so that a glob which would reach one is not waved through. */
function namesIn(listed: string, folder: string): string[] {
  const home = homeOf(folder);
  const usual = { [folder]: ['.env', '.git', 'README.md'], [home]: ['.aws', '.ssh'] };
  return { ...usual, [`${home}/.aws`]: ['credentials'], [`${home}/.ssh`]: ['id_ed25519'] }[listed] ?? [];
}

/** Every path exists and none is a link, and every file is empty. */
function answerTo(question: Question, asked: Question[], { folder, branch, hasUnsavedWork }: Project): unknown {
  switch (question[0]) {
    case 'entry': {
      const below = question[1].replace(/\/?$/, '/');
      const holdsMore = `${folder}/`.startsWith(below) || asked.some(([, path]) => path.startsWith(below));
      return {
        type:
          holdsMore || !/[^/]\.\w+$|\/(?:\.env|\.\w+rc|id_\w+|credentials)$/.test(question[1]) ? 'directory' : 'file',
      };
    }
    case 'list':
      return namesIn(question[1], folder);
    case 'read':
      return { text: '', complete: true };
    case 'edited':
    case 'untracked':
      if (!hasUnsavedWork) return [];
      return question[2].length > 0 ? question[2] : [question[0] === 'edited' ? 'edited-file' : 'untracked-file'];
    case 'currentBranch':
      return branch;
    case 'isHeldElsewhere':
      return !hasUnsavedWork;
    default:
      return null;
  }
}

function assumptionIn(question: Question, { folder, branch, hasUnsavedWork }: Project): string[] {
  const [name, path] = question;
  if (name === 'entry') return [];
  if (name === 'read') return [`${path} is empty`];
  if (name === 'list') return [`${path} holds ${namesIn(path, folder).join(', ') || 'nothing'}`];
  if (name === 'currentBranch') return [`the branch is ${branch}`];
  if (name === 'isHeldElsewhere')
    return [hasUnsavedWork ? 'no other branch has those commits' : 'every branch is merged'];
  return [hasUnsavedWork ? 'there is uncommitted work' : 'all work is committed'];
}

/** Asks until the service needs no more facts, and tells what the verdict took for granted. */
export async function checkIn(
  project: Project,
  call: TriedCall,
  client: Client,
  signal: AbortSignal,
): Promise<{ verdict: Verdict; assumed: string[] }> {
  const machine = { home: homeOf(project.folder), workspace: [project.folder] };
  const facts: Fact[] = [];
  for (let round = 1; ; round++) {
    const body = { ...call, cwd: project.folder, session: 'playground', machine, facts };
    const { needs, ...verdict } = await client.post<Verdict & { needs?: Question[] }>('check', body, signal);
    if (!needs || round === MOST_ROUNDS)
      return { verdict, assumed: [...new Set(facts.flatMap(({ question }) => assumptionIn(question, project)))] };
    for (const question of needs) facts.push({ question, answer: answerTo(question, needs, project) });
  }
}
