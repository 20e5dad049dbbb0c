import { type Clue, NOT_IN_PROSE, textClue, wordsClue } from '../clues.ts';

/** Without one of these, no value is outside data. Each source of it in this folder must have its sign here. */
export const OUTSIDE_CLUE: Clue = [
  ...wordsClue(
    `req request ctx event params cookies argv location referrer input raw_input gets readLine nextLine prompt`,
    NOT_IN_PROSE,
  ),
  ...wordsClue('Query Params Body Form Header URL Args Vars', /(?<=[.@'":=]\s*\w+)|\s*[,)\]=]|\s+\w+\s*[,)]/y),
  ...textClue(`Request $_GET $_POST $_REQUEST $_COOKIE $_FILES $_SERVER untrusted`),
  ...wordsClue(`DefaultQuery PostForm Param QueryParam PathParam FormParam HeaderParam PathVariable CookieValue FieldStorage
    IncomingMessage HttpExchange getParameter getParameterValues getQueryString getPathInfo getOriginalFilename
    getSubmittedFileName FormValue PostFormValue PathValue FormFile searchParams URLParam`),
  ...wordsClue('gin echo fiber', /\./y),
  ...textClue(
    'user client unsafe',
    /_?(?:input|supplied|provided|controlled|ur[li]|link|host|path|file|class|module|method|attr|cmd|command)/iy,
  ),
  ...textClue('@', /\w+\.(?:route|get|post|put|patch|delete|api_route|websocket)\b/y),
  ...wordsClue('res response reply', /(?<=\}\s*,\s*\w+)/y),
];
