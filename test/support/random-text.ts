/** Repeatable choices for property tests. */
export function seeded(seed) {
  let state = seed * 7919;
  const below = (count) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % count;
  };
  return { below, pick: (items) => items[below(items.length)] };
}

const PIECES = [...'aA /\\_.-<>&"\'#:,{}[]*?\n\r\t\0\x1b\x85é\u202e\ufffe😀', '\ud800', ']]>', '..'];

export const randomText = ({ below, pick }) => Array.from({ length: 1 + below(8) }, () => pick(PIECES)).join('');
