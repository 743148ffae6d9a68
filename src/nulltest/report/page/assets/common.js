"use strict";
// What the other scripts share. Text only ever goes into text nodes.

const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const isShortcut = (event) => event.ctrlKey || event.altKey || event.metaKey; // Those are the browser's.
// The sounds come after the script, so that the page works while they are still being read.
const soundsRead = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function clock(seconds) {
  const tenths = Math.round(10 * seconds);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

function bytesOf(base64) {
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
}

async function decode(name, rate) {
  await soundsRead;
  const bytes = bytesOf(byId(name).textContent.split(",")[1]);
  return new OfflineAudioContext(1, 1, rate).decodeAudioData(bytes.buffer);
}
