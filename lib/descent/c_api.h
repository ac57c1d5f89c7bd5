/* Predictions from C, and from any language that can call C. Link `descent_c`.
 *
 * A function that can fail returns 0 on success. After a failure, descent_last_error() says why. No
 * C++ exception leaves these functions.
 *
 * A model never changes, so any number of threads may use one at once. A predictor holds buffers,
 * so it serves one thread at a time. Give each thread its own; they share the model's weights. */
#ifndef DESCENT_C_API_H
#define DESCENT_C_API_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct DescentModel DescentModel;
typedef struct DescentPredictor DescentPredictor;

typedef enum DescentStatus {
  DESCENT_OK = 0,
  /* The machine failed, for example for want of memory. */
  DESCENT_FAILED = 1,
  /* An argument, a cell or the model file is at fault. */
  DESCENT_BAD_INPUT = 2
} DescentStatus;

/* The message of this thread's last failure. It is valid until the thread's next failure. */
const char* descent_last_error(void);
/* The library's version, such as "0.2.0". */
const char* descent_version(void);

/* `path` is a model file, or the folder of a finished run or sweep. */
DescentStatus descent_load_file(const char* path, DescentModel** model);
/* Loads a model from the bytes of a model file. The bytes are copied. */
DescentStatus descent_load_memory(const void* bytes, size_t size, DescentModel** model);
/* Predictors that were created from the model stay usable. Freeing NULL does nothing. */
void descent_free_model(DescentModel* model);

/* The texts below live as long as the model. They are NULL for an index that is out of range. */

/* "classification", "multilabel" or "regression". */
const char* descent_task(const DescentModel* model);
/* A row has these inputs: the training file's columns in their order, without the targets, the
 * weights and the groups. */
size_t descent_input_count(const DescentModel* model);
const char* descent_input_name(const DescentModel* model, size_t input);
/* "numeric", "categorical", "date" or "text"; or "ignored" for an input that is never read. */
const char* descent_input_kind(const DescentModel* model, size_t input);
/* A prediction has these outputs: each class's or label's probability, or each target's value or
 * quantile. */
size_t descent_output_count(const DescentModel* model);
const char* descent_output_name(const DescentModel* model, size_t output);
/* The probability above which a label counts as predicted. NaN unless the task is multilabel. */
double descent_label_threshold(const DescentModel* model, size_t output);

DescentStatus descent_create_predictor(const DescentModel* model, DescentPredictor** predictor);
void descent_free_predictor(DescentPredictor* predictor);

/* Predicts `rows` rows. `numbers` and `texts` have one element for each input of each row, row
 * after row, and either may be NULL. A cell's text is used if it is not NULL, and otherwise its
 * number. A text is UTF-8, and is parsed like a cell of a file. NaN and "" are missing cells.
 *
 * `outputs` gets the outputs of each row. If `classes` is not NULL, it gets for each row the index
 * of the predicted class, under the model's threshold or class weights. The index is -1 unless the
 * task is classification.
 *
 * After its first call, a predictor allocates nothing for numbers in numeric inputs, for known
 * categories and for missing cells. Any other cell allocates when it is parsed, and the predictor
 * remembers the results for 10,000 distinct cells of each column. */
DescentStatus descent_predict(DescentPredictor* predictor, size_t rows, const double* numbers,
                              const char* const* texts, double* outputs, int32_t* classes);
/* Like descent_predict, but the inputs and the outputs are row-major matrices of floats. */
DescentStatus descent_predict_matrix(DescentPredictor* predictor, size_t rows, const float* inputs,
                                     float* outputs);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */
#endif
