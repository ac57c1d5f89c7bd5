// Writes tfjs.json: TF.js's own optimizer configs, and where each takes the variables of keras.json.
// Needs @tensorflow/tfjs-core and @tensorflow/tfjs-backend-cpu; NODE_PATH may say where they are.
import {readFileSync, writeFileSync} from 'node:fs';
import {createRequire} from 'node:module';

const require = createRequire(import.meta.url);
const tf = require('@tensorflow/tfjs-core');
require('@tensorflow/tfjs-backend-cpu');
await tf.setBackend('cpu');

const {start, gradients} = JSON.parse(readFileSync(new URL('keras.json', import.meta.url)));
const halves = (numbers) => [numbers.slice(0, 3), numbers.slice(3)].map((half) => tf.tensor(half));

// `least` is the shortest config that means the same.
function follow(optimizer, least) {
  const variables = halves(start).map((half) => tf.variable(half));
  const values = gradients.map((gradient) => {
    optimizer.applyGradients(halves(gradient).map((tensor, i) => ({name: variables[i].name, tensor})));
    return variables.flatMap((variable) => variable.arraySync()).map((x) => +x.toPrecision(9));
  });
  return {json: {class_name: optimizer.getClassName(), config: optimizer.getConfig()}, values, least};
}

const cases = [
  follow(tf.train.sgd(0.1), {learningRate: 0.1}),
  follow(tf.train.momentum(0.1, 0.8), {learningRate: 0.1, momentum: 0.8}),
  follow(tf.train.adam(), {}),
  follow(tf.train.adamax(), {}),
  follow(tf.train.adagrad(0.1), {learningRate: 0.1}),
  follow(tf.train.rmsprop(0.1), {learningRate: 0.1}),
  follow(tf.train.momentum(0.1, 0.8, true)),
  follow(tf.train.adam(0.1, 0.8, 0.7, 1e-3)),
  follow(tf.train.adamax(0.1, 0.8, 0.9, 1e-9, 0.3)),
  follow(tf.train.adagrad(0.1, 0)),
  follow(tf.train.rmsprop(0.1, 0.8, 0.5, 1e-3)),
];
const head = JSON.stringify({version: tf.version_core, start, gradients}).slice(0, -1);
const lines = cases.map((one) => JSON.stringify(one)).join(',\n');
writeFileSync(new URL('tfjs.json', import.meta.url), `${head},"cases":[\n${lines}\n]}\n`);
