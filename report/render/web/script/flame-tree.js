// The tree behind a flame graph. A node's children are worked out only when they are wide enough to draw.

import { standsOut } from "./data.js";

export class FlameTree {
  /**
   * @param {Frame[]} frames
   * @param {Sample[]} samples
   * @param {{fold: boolean, invert: boolean}} options invert puts the innermost frames at the root
   */
  constructor(frames, samples, { fold, invert }) {
    /** @type {string[]} */
    this.names = [];
    /** @type {Map<string, number>} */
    this.keys = new Map();
    this.samples = samples;

    // Every sample's path of keys lies in one array, from starts[i] to starts[i + 1].
    this.starts = new Int32Array(samples.length + 1);
    this.steps = new Int32Array(samples.reduce((total, sample) => total + (sample.frames.length || 1), 0));
    const frameKeys = frames.map((frame) => this.keyOf(frame.function));
    for (const [i, sample] of samples.entries()) {
      const start = this.starts[i];
      let end = start;
      let inLibrary = false;
      for (let j = sample.frames.length - 1; j >= 0; j--) {
        const frame = sample.frames[j];
        const library = fold && !standsOut(frames[frame], sample.site);
        if (!(library && inLibrary)) this.steps[end++] = frameKeys[frame];
        else if (this.steps[end - 1] >= 0) this.steps[end - 1] = ~this.steps[end - 1];
        inLibrary = library;
      }
      if (end === start) this.steps[end++] = this.keyOf(sample.label);
      if (invert) this.steps.subarray(start, end).reverse();
      this.starts[i + 1] = end;
    }

    const weight = samples.reduce((total, sample) => total + sample.weight, 0);
    /** @type {FlameNode} */
    this.root = { key: this.keyOf("all"), depth: 0, weight, samples: samples.map((_, i) => i) };
    /** The keys of the application's functions. */
    this.own = new Set(frameKeys.filter((_, i) => frames[i].application));
  }

  /** @param {string} name */
  keyOf(name) {
    let key = this.keys.get(name);
    if (key === undefined) {
      key = this.names.push(name) - 1;
      this.keys.set(name, key);
    }
    return key;
  }

  /** @param {FlameNode} node */
  nameOf(node) {
    return this.names[node.key < 0 ? ~node.key : node.key];
  }

  /** Returns the heaviest first. @param {FlameNode} node */
  childrenOf(node) {
    if (node.children) return node.children;
    /** @type {Map<number, FlameNode>} */
    const byKey = new Map();
    for (const sample of node.samples) {
      const step = this.starts[sample] + node.depth;
      if (step >= this.starts[sample + 1]) continue;
      const key = this.steps[step];
      let child = byKey.get(key);
      if (!child) {
        child = { key, depth: node.depth + 1, weight: 0, samples: [], parent: node };
        byKey.set(key, child);
      }
      child.weight += this.samples[sample].weight;
      child.samples.push(sample);
    }
    node.children = [...byKey.values()].sort((a, b) => b.weight - a.weight);
    return node.children;
  }

  /** Returns a node's weight in each state. @param {FlameNode} node */
  statesOf(node) {
    if (node.states) return node.states;
    const weights = { blocked: 0, runnable: 0, running: 0, waiting: 0, unknown: 0 };
    for (const sample of node.samples) weights[this.samples[sample].state] += this.samples[sample].weight;
    node.states = weights;
    return weights;
  }

  /** A short name for a node in a link: one of its samples, and its depth. @param {FlameNode} node */
  addressOf(node) {
    return node.parent ? `${node.samples[0]}.${node.depth}` : "";
  }

  /** @param {string} address */
  find(address) {
    const [sample, depth] = address.split(".").map(Number);
    let node = this.root;
    while (node.depth < depth) {
      const child = this.childrenOf(node).find((each) => each.samples.includes(sample));
      if (!child) break;
      node = child;
    }
    return node;
  }
}
