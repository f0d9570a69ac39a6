export const serverSentEvent = (data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;

/** The texts of a message's content, which is a string or a list of blocks. */
export const textsOf = (content): string[] =>
  typeof content === 'string' ? [content] : (content ?? []).flatMap((block) => block.text ?? []);

/** What every scripted answer reports having used. */
export const usage = { input_tokens: 1000, output_tokens: 50 };
