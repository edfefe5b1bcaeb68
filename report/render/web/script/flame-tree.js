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
    /** A frame of each function, by its key. */
    this.frames = new Map(frameKeys.map((key, i) => [key, frames[i]]));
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

  /** Returns a frame of the node's function, if it is one. @param {FlameNode} node */
  frameOf(node) {
    return this.frames.get(node.key < 0 ? ~node.key : node.key);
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

  /**
   * Returns one node for a range of a node's children, which are too narrow to draw.
   * @param {FlameNode} node it may itself be such a bundle
   * @param {number} from
   * @param {number} to
   * @returns {FlameNode}
   */
  bundle(node, from, to) {
    const children = this.childrenOf(node).slice(from, to);
    if (children.length === 1) return children[0];
    const [{ key, depth, parent }, offset] = [children[0], node.bundled?.[0] ?? 0];
    const weight = children.reduce((total, child) => total + child.weight, 0);
    const samples = children.flatMap((child) => child.samples);
    return { key, depth, parent, weight, samples, children, bundled: [offset + from, offset + to] };
  }

  /** A short name for a node in a link: one of its samples and its depth, and a bundle's range. @param {FlameNode} node */
  addressOf(node) {
    return node.parent ? [this.samples[node.samples[0]].id, node.depth, ...(node.bundled ?? [])].join(".") : "";
  }

  /** @param {string} address */
  find(address) {
    const [id, depth, from, to] = address.split(".").map(Number);
    const sample = this.samples.findIndex((each) => each.id === id);
    let node = this.root;
    while (node.depth < depth) {
      if (node.depth === depth - 1 && this.childrenOf(node).slice(from, to).length > 0 && from >= 0 && to > from) {
        return this.bundle(node, from, to);
      }
      const child = this.childrenOf(node).find((each) => each.samples.includes(sample));
      if (!child) break;
      node = child;
    }
    return node;
  }
}
