// What a person needs to be told of cards and missions.

import { html } from "../dom.js";
import { cardName, formatArmies } from "../format.js";

/** @import { Game, Legal } from "../types.js" */

/** @type {Record<string, string>} */
const WAYS_TO_WIN = {
  MODE_DOMINATION: "Be the last player left.",
  MODE_MISSION:
    "Claim all four of your missions, or be the last player left. When one is complete, a Claim button appears in " +
    "your turn. You may claim one a turn, and it then counts for good. Land must be held at the moment of the claim.",
  MODE_SECRET_MISSION: "Complete your secret mission in your own turn, or be the last player left. It needs no claim.",
};

const TALK_HELP =
  "Messages, offers and acceptances go out with your next order. A truce is known only to its two seats, and binds " +
  "nobody. An attack breaks it, and everyone is told who did that.";

let isOpen = false;

/** @param {Game} game */
export function rulesHelp({ rules }) {
  /** @param {ToggleEvent} event */
  const ontoggle = ({ newState }) => (isOpen = newState === "open");
  const bonus = rules.territory_bonus ? " Once a turn, a traded card that shows your territory puts 2 more there." : "";
  const topics = [
    ...(rules.mode === "MODE_DOMINATION" ? [] : ["missions"]),
    "cards",
    ...(rules.talk ? ["truces"] : []),
  ];
  return html(
    "details",
    { "data-key": "help", open: isOpen, ontoggle },
    html("summary", {}, `How ${new Intl.ListFormat("en-GB").format(topics)} work`),
    html("p", {}, html("b", {}, "To win. "), WAYS_TO_WIN[rules.mode]),
    html(
      "p",
      {},
      html("b", {}, "Cards. "),
      "A turn with a conquest earns one. Three alike, or one of each, are a set, and a wild card stands for any. " +
        `Trade a set for armies before you deploy. With five cards you must.${bonus}`,
    ),
    rules.talk && html("p", {}, html("b", {}, "Talk. "), TALK_HELP),
  );
}

/** Each set with each territory that could take its bonus, the most valuable first. @param {Game} game @param {Legal["trades"]} trades */
export function tradeChoices(game, trades) {
  const choices = trades.flatMap(({ cards, armies, bonus_territories }) => {
    const places = bonus_territories.length > 0 ? bonus_territories : [undefined];
    return places.map((bonus_territory) => {
      const bonus = bonus_territory === undefined ? "" : `, and 2 on ${game.map.territories[bonus_territory].name}`;
      const text = `${formatArmies(armies)}${bonus}: ${cards.map((id) => cardName(game, id)).join(", ")}`;
      return { cards, armies, bonus, text, order: { trade: { cards, bonus_territory } } };
    });
  });
  return choices.sort((a, b) => b.armies + (b.bonus ? 2 : 0) - a.armies - (a.bonus ? 2 : 0));
}
