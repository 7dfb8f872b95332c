// What each kind of label is called, and what its reviewer is asked.

const sound = (name, lane, colour) => ({
  name,
  lane,
  colour,
  field: "Description",
  ask: "Is this heard, from edge to edge?",
});

export const KINDS = {
  TAG: {
    name: "TAG",
    colour: "voice-3",
    field: "Query",
    ask: "Does the query fit this span, and no other?",
  },
  TAC: {
    name: "TAC",
    colour: "voice-1",
    field: "Caption",
    ask: "Does the caption say what is heard here?",
  },
  DAC: {
    name: "DAC",
    lane: "Captions",
    colour: "voice-7",
    field: "Dense caption",
    ask: "Does the caption fit, and do its edges?",
  },
  question: {
    name: "Question",
    colour: "voice-6",
    field: "Question",
    detail: "Right answer",
    ask: "Is the marked answer right, and the only one that is?",
  },
  speech: {
    name: "Speech",
    lane: "Speech",
    colour: "voice-0",
    field: "Words",
    detail: "Speaker",
    ask: "Are these the words, from edge to edge?",
  },
  sound: sound("Sound", "Sounds", "sounds"),
  music: sound("Music", "Music", "music"),
  environment: sound("Environment", "Ambience", "ambience"),
  planted: { name: "Planted", lane: "Planted", colour: "edits" }, // shown beside a chain's questions
};

export const tint = (kind) => ({ "--kind": `var(--${KINDS[kind].colour})` });
