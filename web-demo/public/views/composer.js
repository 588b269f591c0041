/** @import { User } from "../../protocol.js" */
/** @import { Chat } from "../client/chats.js" */
/** @import { Client } from "../client/client.js" */
import { find, onSubmit, words } from "./dom.js";
import { showError } from "./toast.js";

/**
 * The message box, and the line above it that says who else is typing.
 *
 * @param {Client} client
 */
export function mountComposer({ chats }) {
  const input = find("chat-text", HTMLInputElement);
  const typing = find("typing", HTMLElement);
  /** @type {WeakMap<Chat, string>} Kept apart, so that half a whisper never goes to the world. */
  const drafts = new WeakMap();
  let shown = chats.selected;

  input.oninput = () => input.value && shown.channel.typing.announce();

  onSubmit(find("chat-form", HTMLFormElement), () => {
    const chat = shown;
    const text = input.value.trim();
    if (!text) return;
    input.value = "";
    chat.channel.send(text).catch((error) => {
      if (chat === shown) input.value ||= text;
      else drafts.set(chat, drafts.get(chat) || text);
      showError(error);
    });
  });

  chats.opened.listen(({ partner }) => partner && input.focus());
  chats.changed.listen(() => {
    if (shown !== chats.selected) {
      drafts.set(shown, input.value);
      shown = chats.selected;
      input.value = drafts.get(shown) ?? "";
      input.placeholder = shown.partner ? "Whisper" : "Say something";
    }
    typing.replaceChildren(...describeTyping(shown.channel.typing.users));
  });
}

/** @param {User[]} users */
function describeTyping(users) {
  const [first, second, third] = users.map(({ name }) => words("name", name));
  if (!first) return [];
  if (third) return ["Several players are typing…"];
  return second ? [first, " and ", second, " are typing…"] : [first, " is typing…"];
}
