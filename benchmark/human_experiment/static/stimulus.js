"use strict";

const CLIP_SIDE = 400;
const MAGNIFICATION = APERTURE / CLIP_SIDE;
const FRAMES = 15;
const PROBED_FRAMES = [5, 10];
const SIZES = { probe: 15, noise: 120, marker: 5, markerDistance: 60 };

let receiveClip;

async function loadPicture(source) {
  const picture = new Image();
  picture.src = source;
  await picture.decode();
  return picture;
}

function blankContext(width, height = width) {
  return new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
}

// The clip's frames, one below another. Its file holds each frame's change from the one before.
async function loadClip(name) {
  const script = document.createElement("script");
  const source = await new Promise((resolve, reject) => {
    receiveClip = resolve;
    script.onerror = () => reject(new Error(`clips/${name}.js cannot be loaded`));
    script.src = `clips/${name}.js`;
    document.head.append(script);
  });
  script.remove();
  const sheet = blankContext(CLIP_SIDE, CLIP_SIDE * FRAMES);
  sheet.drawImage(await loadPicture(source), 0, 0);
  const image = sheet.getImageData(0, 0, CLIP_SIDE, CLIP_SIDE * FRAMES);
  const bytes = new Uint8Array(image.data.buffer);
  const stride = 4 * CLIP_SIDE * CLIP_SIDE;
  for (let i = stride; i < bytes.length; i++) if (i % 4 < 3) bytes[i] += bytes[i - stride];
  sheet.putImageData(image, 0, 0);
  return sheet.canvas;
}

// Pictures are composed in linear luminance, and corrected for the display's gamma last of all.
class Painter {
  constructor({ gamma, pixelsPerDegree }, noise) {
    this.scale = pixelsPerDegree * PAPER_PIXEL_DEGREES;
    this.side = 2 * Math.round((APERTURE * this.scale) / 2);
    this.levels = Uint8ClampedArray.from({ length: 256 }, (_, level) => 255 * (level / 255) ** (1 / gamma));
    this.grey = `rgb(${this.levels[128]} ${this.levels[128]} ${this.levels[128]})`;
    this.large = blankContext(this.side);
    this.small = blankContext(2 * Math.ceil((SIZES.noise * this.scale) / 2));
    this.noise = this.small.createPattern(noise, "repeat");
  }

  // `draw` works in the clip's pixels, about the centre, within a disc that fades in and out.
  compose(context, frame, draw) {
    const side = context.canvas.width;
    context.fillStyle = "rgb(128 128 128)";
    context.fillRect(0, 0, side, side);
    context.save();
    context.translate(side / 2, side / 2);
    context.beginPath();
    context.arc(0, 0, side / 2, 0, 2 * Math.PI);
    context.clip();
    context.globalAlpha = Math.min(1, (frame + 1) / 4, (FRAMES - frame) / 4);
    context.scale(this.scale * MAGNIFICATION, this.scale * MAGNIFICATION);
    draw(context);
    context.restore();
    const image = context.getImageData(0, 0, side, side);
    const { data } = image, { levels } = this;
    for (let i = 0; i < data.length; i++) data[i] = levels[data[i]];
    return image;
  }

  targetFrames(clip, flip) {
    return Array.from({ length: FRAMES }, (_, frame) => this.compose(this.large, frame, (context) => {
      context.scale(...flip);
      context.drawImage(clip, 0, frame * CLIP_SIDE, CLIP_SIDE, CLIP_SIDE, -CLIP_SIDE / 2, -CLIP_SIDE / 2, CLIP_SIDE, CLIP_SIDE);
    }));
  }

  noiseFrame(frame, position) {
    this.noise.setTransform(new DOMMatrix().translate(...position));
    return this.compose(this.small, frame, (context) => {
      context.fillStyle = this.noise;
      context.fillRect(-SIZES.noise, -SIZES.noise, 2 * SIZES.noise, 2 * SIZES.noise);
    });
  }

  show(context, image, frame) {
    const dot = (x, y, diameter) => {
      context.beginPath();
      context.arc(this.side / 2 + x * this.scale, this.side / 2 + y * this.scale, (diameter * this.scale) / 2, 0, 2 * Math.PI);
      context.fill();
    };
    context.fillStyle = this.grey;
    context.fillRect(0, 0, this.side, this.side);
    if (image) context.putImageData(image, (this.side - image.width) / 2, (this.side - image.width) / 2);
    context.fillStyle = "#f00";
    for (const [x, y] of [[1, 0], [-1, 0], [0, 1], [0, -1]]) dot(x * SIZES.markerDistance, y * SIZES.markerDistance, SIZES.marker);
    if (image && frame >= PROBED_FRAMES[0] && frame <= PROBED_FRAMES[1]) dot(0, 0, SIZES.probe);
  }
}
