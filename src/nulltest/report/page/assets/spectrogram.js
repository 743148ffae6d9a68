// Pictures of a sound and of a detector's scores.

const FFT_SIZE = 256;
const COLUMNS = 900;
const RANGE_DB = 65;
// From dark to light, so that the level reads without colour too.
const SHADES = [[16, 12, 32], [72, 28, 110], [168, 54, 112], [240, 130, 90], [252, 246, 190]];
const COSINES = Float64Array.from({ length: FFT_SIZE }, (_, i) => Math.cos((2 * Math.PI * i) / FFT_SIZE));
const SINES = Float64Array.from({ length: FFT_SIZE }, (_, i) => -Math.sin((2 * Math.PI * i) / FFT_SIZE));
const REVERSED = Array.from(COSINES, (_, i) => parseInt([...(FFT_SIZE + i).toString(2).slice(1)].reverse().join(""), 2));

// In place, from input in bit-reversed order.
function transform(real, imaginary) {
  for (let half = 1; half < FFT_SIZE; half *= 2) {
    for (let start = 0; start < FFT_SIZE; start += 2 * half) {
      for (let k = 0; k < half; k++) {
        const low = start + k, high = low + half, turn = (k * FFT_SIZE) / (2 * half);
        const re = real[high] * COSINES[turn] - imaginary[high] * SINES[turn];
        const im = real[high] * SINES[turn] + imaginary[high] * COSINES[turn];
        real[high] = real[low] - re;
        imaginary[high] = imaginary[low] - im;
        real[low] += re;
        imaginary[low] += im;
      }
    }
  }
}

// Decibels as an image's rows, with the highest frequency first.
function spectrogram(samples) {
  const bins = FFT_SIZE / 2, levels = new Float32Array(COLUMNS * bins);
  const real = new Float64Array(FFT_SIZE), imaginary = new Float64Array(FFT_SIZE);
  for (let column = 0; column < COLUMNS; column++) {
    const start = Math.round(((column + 0.5) * samples.length) / COLUMNS) - bins;
    for (let i = 0; i < FFT_SIZE; i++) real[REVERSED[i]] = (samples[start + i] ?? 0) * (1 - COSINES[i]);
    transform(real, imaginary.fill(0));
    for (let bin = 0; bin < bins; bin++) {
      levels[(bins - 1 - bin) * COLUMNS + column] = 10 * Math.log10(real[bin] ** 2 + imaginary[bin] ** 2 + 1e-20);
    }
  }
  return levels;
}

function paintSpectrogram(canvas, levels, topDb) {
  Object.assign(canvas, { width: COLUMNS, height: FFT_SIZE / 2 });
  const image = new ImageData(canvas.width, canvas.height);
  levels.forEach((level, pixel) => {
    const place = Math.min(Math.max(1 + (level - topDb) / RANGE_DB, 0), 0.999) * (SHADES.length - 1);
    const from = SHADES[Math.floor(place)], to = SHADES[Math.floor(place) + 1];
    for (let part = 0; part < 3; part++) image.data[4 * pixel + part] = from[part] + (to[part] - from[part]) * (place % 1);
    image.data[4 * pixel + 3] = 255;
  });
  canvas.getContext("2d").putImageData(image, 0, 0);
}

// Scores are bytes, where 255 is 1. Labelled speech is a grey block, and time without labels is struck out.
function paintTrace(canvas, audio, scores) {
  Object.assign(canvas, { width: 2 * COLUMNS, height: 60 });
  const pen = canvas.getContext("2d"), { width, height } = canvas;
  const x = (seconds) => (width * seconds) / audio.seconds, y = (score) => height - 3 - (height - 6) * score;
  const fill = (colour, spans) => {
    pen.fillStyle = colour;
    for (const [start, end] of spans ?? []) pen.fillRect(x(start), 0, x(end - start), height);
  };
  if (audio.scored) {
    pen.fillStyle = "#8d96a1";
    for (let left = 0; left < width; left += 12) pen.fillRect(left, 0, 2, height);
  }
  fill("#f4f5f7", audio.scored ?? [[0, audio.seconds]]);
  fill("#c3c9d1", audio.speech);
  if (!scores) return;
  pen.fillStyle = "#565e68";
  for (let left = 0; left < width; left += 16) pen.fillRect(left, y(0.5), 8, 1);
  const { offset, blockSeconds } = audio.trace;
  scores.forEach((score, block) => {
    for (const edge of [block, block + 1]) pen.lineTo(x(offset + edge * blockSeconds), y(score / 255));
  });
  Object.assign(pen, { strokeStyle: "#1b1f24", lineWidth: 3 }).stroke();
}
