// Plays a frame's samples as a loop, and only after a press.

const LEVEL = 0.04; // the root mean square, as a share of full scale
const FADE = 0.03; // seconds; a sudden start or stop would click
const PATIENCE = 10000; // milliseconds without a change, after which the sound stops

// Returns the function that takes each new frame's samples.
function addPlayer(parent, { rate, steps }) {
  const button = parent.append("button").attr("type", "button").attr("class", "moving-play");
  let context, samples, voice, timer;

  function stop() {
    voice?.volume.gain.setTargetAtTime(0, context.currentTime, FADE);
    voice?.source.stop(context.currentTime + 10 * FADE);
    voice = null;
    clearTimeout(timer);
    button.text("Play the sound");
  }

  function play() {
    stop();
    context ??= new AudioContext({ sampleRate: rate });
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: rate });
    buffer.copyToChannel(Float32Array.from(samples, (value) => (LEVEL * value) / steps), 0);
    const source = new AudioBufferSourceNode(context, { buffer, loop: true });
    const volume = new GainNode(context, { gain: 0 });
    volume.gain.setTargetAtTime(1, context.currentTime, FADE);
    source.connect(volume).connect(context.destination);
    source.start();
    voice = { source, volume };
    timer = setTimeout(stop, PATIENCE);
    button.text("Stop the sound");
  }

  button.on("click", () => (voice ? stop() : play()));
  stop();
  return (next) => {
    samples = next;
    if (voice) play();
  };
}
