"""Trains networks one after another in plain Keras, and prints the time and their scores."""

import json
import sys
import time

import keras
import numpy as np

settings = json.loads(sys.argv[1])
data = np.load(settings["arrays"])
train, target, new = (data[name].astype(np.float32) for name in ("train", "target", "new"))


def forecast(seed, epochs):
    keras.utils.set_random_seed(seed)
    layers = [keras.layers.Dense(units, "softmax") for units in (15, 3)]
    model = keras.Sequential([keras.Input(train.shape[1:]), *layers])
    model.compile(keras.optimizers.Adam(0.025), "categorical_crossentropy", steps_per_execution=16)
    model.fit(train, target, batch_size=200, epochs=epochs, verbose=0)
    return model(new).numpy()


forecast(0, epochs=1)  # TensorFlow's own start is not timed
began = time.perf_counter()
forecasts = [forecast(seed, settings["epochs"]) for seed in range(settings["networks"])]
seconds = time.perf_counter() - began
print(json.dumps({"seconds": seconds, "forecast": np.mean(forecasts, axis=0).tolist()}))
