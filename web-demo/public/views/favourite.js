/** @import { Client, User } from "../lobbyd.js" */
import { el } from "../shared/dom.js";
import { MAPS } from "../state/game.js";
import { ignoreRefusal } from "../state/refusals.js";
import { choice, labelled } from "./ask.js";
import { showError, toast } from "./toast.js";

/** The key of a public save. The bots of `lobbyd dev` write it too. */
const FAVOURITE = "favourite";

/**
 * A player's favourite map, which they can change on their own card. Hidden without a database.
 *
 * @param {Client} client
 * @param {User} user
 */
export function drawFavourite(client, { id }) {
  const place = el("div", { hidden: true });
  client.save.get({ key: FAVOURITE, user: id }).then(({ value }) => {
    // A save is whatever its owner wrote.
    const map = MAPS.find((known) => known === Object(value).map);
    if (id === client.me?.id) place.append(drawPicker(client, map));
    else if (map) place.append(el("p", { class: "note" }, `Favourite map: ${map}`));
    place.hidden = !place.hasChildNodes();
  }, ignoreRefusal);
  return place;
}

/**
 * @param {Client} client
 * @param {string} saved
 */
function drawPicker(client, saved = "") {
  const maps = choice({ None: "", ...Object.fromEntries(MAPS.map((map) => [map, map])) }, saved);
  maps.onchange = () => {
    const map = maps.value;
    client.save.put({ key: FAVOURITE, value: map ? { map } : null, public: true }).then(
      () => {
        saved = map;
        toast("Saved.");
      },
      (error) => {
        maps.value = saved;
        showError(error);
      },
    );
  };
  return labelled("Favourite map", maps);
}
