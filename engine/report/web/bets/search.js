// Reads each term of a search as exactly one thing. If it cannot, it gives choices and no total.
const MONTHS = "january february march april may june july august september october november december".split(" ");
const SEARCHED = ["league", "season", "market", "selection", "side", "bookmaker", "outcome", "member"];
const MOST_CHOICES = 12;

function fold(words) {
  const plain = words.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  return plain.replaceAll("−", "-").replace(/(?<=\p{L})-(?=\p{L})|[,\s]+/gu, " ").trim();
}

// A reading has the `words` that name it alone, and a `test` of a bet.
const reading = (field, name, test) => ({ field, name, test, words: `${field}: ${name.replaceAll(",", "")}` });
const is = (key, name) => named(key, (each) => each === name);
const either = (one, other) => (bet) => one(bet) || other(bet);
const both = (one, other) => (bet) => one(bet) && other(bet);

// Every name, with the spellings that find it. Tests are made only for those that are found.
let known;
function knownNames() {
  const entries = (field, all) =>
    all.filter(Boolean).map((name) => ({ field, name, spellings: [fold(name), fold(labelOf(field, name))] }));
  return (known ??= [
    ...entries(payload.bets.competitor, [...new Set([...names.home, ...names.away])]),
    ...SEARCHED.flatMap((key) => entries(key, names[key])),
  ]);
}
const isSide = ({ field }) => field === payload.bets.competitor;

function nameReading(entry) {
  const { field, name } = entry;
  return reading(field, labelOf(field, name), isSide(entry) ? either(is("home", name), is("away", name)) : is(field, name));
}

const wholeNames = (text) => knownNames().filter(({ spellings }) => spellings.includes(text));
const partNames = (text) => knownNames().filter(({ spellings }) => spellings.some((each) => ` ${each}`.includes(` ${text}`)));

function sidesNamed(text) {
  const found = wholeNames(text).filter(isSide);
  return (found.length ? found : partNames(text).filter(isSide)).map(({ name }) => name);
}

// "on Leeds" takes the bets that back them, and "Leeds v Hull" that match.
function sideReadings(text) {
  const [, backed] = text.match(/^(?:on:?) (.+)$/) ?? [];
  const backs = (side, name) => both(is(side, name), named("selection", (each) => [side, `${side}-or-draw`, `draw-or-${side}`].includes(each)));
  if (backed) return sidesNamed(backed).map((name) => reading("on", name, either(backs("home", name), backs("away", name))));
  const [, first, second] = text.match(/^(.+) vs?\.? (.+)$/) ?? [];
  const meet = (home, away) => reading("match", `${home} v ${away}`, both(is("home", home), is("away", away)));
  return first ? sidesNamed(first).slice(0, MOST_CHOICES).flatMap((home) => sidesNamed(second).slice(0, MOST_CHOICES).map((away) => meet(home, away))) : [];
}

// A year, month or day as the start of an ISO date. 03/04/2024 could be two days, so it is neither.
function isoStart(text) {
  if (/^\d{4}(-(0[1-9]|1[0-2])(-[0-3]\d)?)?$/.test(text)) return text;
  const [, day, word, year] = text.match(/^(?:(\d\d?) )?([a-z]{3,}) (\d{4})$/) ?? [];
  const month = word ? MONTHS.findIndex((name) => name.startsWith(word)) + 1 : 0;
  return month ? [year, month, day].filter(Boolean).map((part) => `${part}`.padStart(2, "0")).join("-") : null;
}

function dateReadings(text) {
  const ends = text.split(/ ?\.\. ?| to /).map(isoStart);
  if (ends.length > 2 || ends.includes(null)) return [];
  const within = (date) => date >= ends[0] && date.slice(0, ends.at(-1).length) <= ends.at(-1);
  return [reading("date", ends.join(" to "), named("date", within))];
}

// A line, alone or after a selection: "-0.5", "over 2.5".
function lineReadings(text) {
  const [, words, number] = text.match(/^(?:(.+) )?([-+]?\d{1,3}(?:\.\d+)?)$/) ?? [];
  if (!number) return [];
  const at = (bet) => bets.line[bet] === Math.fround(Number(number));
  if (!words) return [reading("line", number, at)];
  const selections = wholeNames(words).filter(({ field }) => field === "selection");
  return selections.map(({ name }) => reading("line", `${name} ${number}`, both(is("selection", name), at)));
}

// Part of a name is enough only for a side, and only if it could be nothing else.
function readTerm(term) {
  const folded = fold(term);
  const [, field, text = folded] = folded.match(/^(?!on:)([a-z]+): ?(.+)$/) ?? [];
  const fits = (each) => !field || each.field === field;
  const exact = wholeNames(text).map(nameReading);
  const found = [...exact, ...dateReadings(text), ...lineReadings(text), ...(exact.length ? [] : sideReadings(text))].filter(fits);
  if (found.length === 1) return { term, ...found[0] };
  const parts = found.length ? [] : partNames(text).filter(fits);
  if (parts.length === 1 && isSide(parts[0])) return { term, ...nameReading(parts[0]) };
  const choices = [...found.slice(0, MOST_CHOICES), ...parts.slice(0, MOST_CHOICES).map(nameReading)];
  return { term, choices };
}

const readSearch = (search) => search.split(",").map((term) => term.trim()).filter(Boolean).map(readTerm);
