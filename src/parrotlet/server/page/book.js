// A file or a typed text that the server has opened. A place in it is a count of code points from its start.

import { call, json, lines } from "./api.js";

export class Book {
  #upload;

  // A typed text has no name.
  static async open(body, name = "", encoding = "", signal) {
    const upload = (signal) => json(`page/documents?${new URLSearchParams({ name, encoding })}`, body, signal);
    return new Book(await upload(signal), name, upload);
  }

  static async reopen(id, name, signal) {
    return new Book(await json(`page/documents/${id}`, undefined, signal), name);
  }

  constructor(described, name, upload) {
    Object.assign(this, described, { name });
    this.#upload = upload;
  }

  get length() {
    return this.chapters.at(-1).end;
  }

  chapterAt(place) {
    return this.chapters.findLast((chapter) => chapter.start <= place);
  }

  async *speech(fields, signal) {
    const ask = () => call(`page/documents/${this.id}/speech`, JSON.stringify(fields), signal);
    const response = await ask().catch(async (error) => {
      if (error.code !== "unknown_document" || !this.#upload) throw error;
      ({ id: this.id } = await this.#upload(signal)); // the server was restarted, or needed the room
      return ask();
    });
    yield* lines(response);
  }
}
