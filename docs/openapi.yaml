openapi: 3.1.0
info:
  title: Loadline
  version: '1'
paths:
  /api/v1/action-metrics/:
    get:
      operationId: action_metrics_retrieve
      description: The metrics that an action or a rule can name.
      tags:
      - action-metrics
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ActionMetrics'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/actions/:
    get:
      operationId: actions_list
      description: Actions with their outcomes, those under way first.
      parameters:
      - in: query
        name: owner
        schema:
          type: string
        description: A user name.
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      tags:
      - actions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedReviewActionList'
          description: ''
    post:
      operationId: actions_create
      description: Adds an action, and measures its baseline.
      tags:
      - actions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewActionBodyRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/NewActionBodyRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/NewActionBodyRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReviewAction'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/actions/{id}/:
    get:
      operationId: actions_retrieve
      description: An action, with the daily values before and after it.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - actions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReviewAction'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
    patch:
      operationId: actions_partial_update
      description: Changes an action. Set `done_on` to start measuring it.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - actions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedActionBodyRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedActionBodyRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedActionBodyRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReviewAction'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/adoptions/:
    post:
      operationId: adoptions_create
      description: Makes a profile and a pool of the `adoption` of an option that
        a search found.
      tags:
      - adoptions
      requestBody:
        content:
          application/json:
            schema:
              type: object
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Adopted'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/assumptions/:
    get:
      operationId: assumptions_list
      description: Dated assumptions about classes' demand.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      tags:
      - assumptions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedAssumptionList'
          description: ''
    post:
      operationId: assumptions_create
      description: Dated assumptions about classes' demand.
      tags:
      - assumptions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AssumptionRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/AssumptionRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/AssumptionRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Assumption'
          description: ''
  /api/v1/assumptions/{id}/:
    get:
      operationId: assumptions_retrieve
      description: Dated assumptions about classes' demand.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - assumptions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Assumption'
          description: ''
    put:
      operationId: assumptions_update
      description: Dated assumptions about classes' demand.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - assumptions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AssumptionRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/AssumptionRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/AssumptionRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Assumption'
          description: ''
    patch:
      operationId: assumptions_partial_update
      description: Dated assumptions about classes' demand.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - assumptions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedAssumptionRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedAssumptionRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedAssumptionRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Assumption'
          description: ''
    delete:
      operationId: assumptions_destroy
      description: Dated assumptions about classes' demand.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - assumptions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
  /api/v1/budget/:
    get:
      operationId: budget_retrieve
      description: The budget against actual and forecast spend, by month.
      parameters:
      - in: query
        name: as_of
        schema:
          type: string
        description: Only data before this day is used. Today if empty.
      - in: query
        name: scenario
        schema:
          type: string
        description: The plan of record if empty.
      - in: query
        name: year
        schema:
          type: integer
        description: The year in which it starts. The present one if empty.
      tags:
      - budget
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Budget'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/checks/:
    post:
      operationId: checks_create
      description: Checks a candidate release against a profile's evidence, and stores
        nothing. A failed check is a 200 too.
      tags:
      - checks
      requestBody:
        content:
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              - profile
              properties:
                file:
                  type: string
                  description: The candidate's load tests, and any evaluations.
                  format: binary
                profile:
                  type: string
                  description: That the candidate would replace.
                max_drop:
                  type: string
                  description: Of the rate, that still passes. 10% if empty.
                score:
                  type: string
                  description: Such as 0.74 or gsm8k=0.74. It can be given several
                    times.
                replicas:
                  type: string
                  description: That served the test.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Check'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/classes/{name}/before-and-after/:
    get:
      operationId: classes_before_and_after_retrieve
      description: The days before and after a change of settings, at like load.
      parameters:
      - in: query
        name: at
        schema:
          type: string
        description: An ISO 8601 time.
        required: true
      - in: path
        name: name
        schema:
          type: string
        required: true
      tags:
      - classes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BeforeAndAfter'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/classes/{name}/compare/:
    get:
      operationId: classes_compare_retrieve
      description: Every GPU, CPU and API option for a class, and their breakevens.
      parameters:
      - in: query
        name: model
        schema:
          type: string
        description: In place of that of the class's pools.
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: query
        name: rate
        schema:
          type: number
          format: double
        description: A constant demand in place of the class's own.
      - in: query
        name: reserve
        schema:
          type: integer
        description: Its pool's own reserve if empty.
      - in: query
        name: scenario
        schema:
          type: string
        description: The plan of record if empty.
      tags:
      - classes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Comparison'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/classes/{name}/diagnosis/:
    get:
      operationId: classes_diagnosis_retrieve
      description: A class's episodes of missed targets with their causes, and the
        signals that follow them.
      parameters:
      - in: query
        name: from
        schema:
          type: string
        description: An ISO 8601 time, included.
        required: true
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: query
        name: to
        schema:
          type: string
        description: An ISO 8601 time, left out.
        required: true
      tags:
      - classes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Diagnosis'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/classes/{name}/growth-split/:
    get:
      operationId: classes_growth_split_retrieve
      description: The change in capacity used since an earlier period, in parts that
        add up.
      parameters:
      - in: query
        name: against
        schema:
          type: string
        description: When the earlier period starts. By default it ends at from.
      - in: query
        name: from
        schema:
          type: string
        description: An ISO 8601 time, included.
        required: true
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: query
        name: to
        schema:
          type: string
        description: An ISO 8601 time, left out.
        required: true
      tags:
      - classes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GrowthSplit'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/classes/{name}/options/:
    get:
      operationId: classes_options_retrieve
      description: The device counts and precisions with which each offer could serve
        a class, and what each would save.
      parameters:
      - in: query
        name: model
        schema:
          type: string
        description: A model to move to. The class's own if empty.
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: query
        name: offer
        schema:
          type: string
        description: The offer to try. Every offer of a machine if empty.
      - in: query
        name: precision
        schema:
          type: string
        description: Only this one, such as fp8.
      tags:
      - classes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Search'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/classes/{name}/scaler-backtest/:
    get:
      operationId: classes_scaler_backtest_retrieve
      description: A class's demand replayed under scaling rules, with the best as
        a KEDA ScaledObject.
      parameters:
      - in: query
        name: cold_start_s
        schema:
          type: integer
        description: 'Until a new replica serves: 300.'
      - in: query
        name: cpu_target
        schema:
          type: number
          format: double
        description: 'Of the CPU rule, 0 to 1: 0.7.'
      - in: query
        name: deployment
        schema:
          type: string
        description: 'What the export scales: the pool''s name.'
      - in: query
        name: from
        schema:
          type: string
        description: An ISO 8601 time, included.
        required: true
      - in: query
        name: max_replicas
        schema:
          type: integer
        description: The pool's, or 1.5 peaks.
      - in: query
        name: min_replicas
        schema:
          type: integer
        description: The pool's, or its reserve + 1.
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: query
        name: prometheus_url
        schema:
          type: string
        description: 'As KEDA reaches it: the source''s.'
      - in: query
        name: to
        schema:
          type: string
        description: An ISO 8601 time, left out.
        required: true
      tags:
      - classes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Backtest'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/classes/{name}/stages/:
    get:
      operationId: classes_stages_retrieve
      description: The stages of a request and of a task, and the CPU cores that each
        GPU needs.
      parameters:
      - in: query
        name: from
        schema:
          type: string
        description: An ISO 8601 time, included.
        required: true
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: query
        name: to
        schema:
          type: string
        description: An ISO 8601 time, left out.
        required: true
      tags:
      - classes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TimeSplit'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/commitments/:
    get:
      operationId: commitments_retrieve
      description: How many devices to own or commit to, for each GPU type and region.
      parameters:
      - in: query
        name: as_of
        schema:
          type: string
        description: Only data before this day is used. Today if empty.
      - in: query
        name: scenario
        schema:
          type: string
        description: The plan of record if empty.
      tags:
      - commitments
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Commitments'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/curves/overlay/:
    get:
      operationId: curves_overlay_retrieve
      description: Several profiles' curves at one request shape and the same targets,
        with their quality scores.
      parameters:
      - in: query
        name: class
        schema:
          type: string
        description: The class whose targets judge the curves.
      - in: query
        name: input_tokens
        schema:
          type: number
          format: double
      - in: query
        name: output_tokens
        schema:
          type: number
          format: double
      - in: query
        name: profile
        schema:
          type: string
        description: Repeat it for each. If left out, those with a load test of the
          most tested model.
      tags:
      - curves
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CurveOverlay'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/deliveries/:
    get:
      operationId: deliveries_list
      description: Every message sent or waiting, newest first.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      tags:
      - deliveries
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedDeliveryList'
          description: ''
  /api/v1/deliveries/retry/:
    post:
      operationId: deliveries_retry_create
      description: Tries every undelivered message again now.
      tags:
      - deliveries
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          description: No response body
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/exchange-rates/:
    get:
      operationId: exchange_rates_list
      description: What other currencies are worth, for invoices.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      tags:
      - exchange-rates
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedExchangeRateList'
          description: ''
    post:
      operationId: exchange_rates_create
      description: What other currencies are worth, for invoices.
      tags:
      - exchange-rates
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ExchangeRateRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ExchangeRateRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ExchangeRateRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ExchangeRate'
          description: ''
  /api/v1/exchange-rates/{id}/:
    get:
      operationId: exchange_rates_retrieve
      description: What other currencies are worth, for invoices.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - exchange-rates
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ExchangeRate'
          description: ''
    put:
      operationId: exchange_rates_update
      description: What other currencies are worth, for invoices.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - exchange-rates
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ExchangeRateRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ExchangeRateRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ExchangeRateRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ExchangeRate'
          description: ''
    patch:
      operationId: exchange_rates_partial_update
      description: What other currencies are worth, for invoices.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - exchange-rates
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedExchangeRateRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedExchangeRateRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedExchangeRateRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ExchangeRate'
          description: ''
    delete:
      operationId: exchange_rates_destroy
      description: What other currencies are worth, for invoices.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - exchange-rates
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
  /api/v1/exclusions/:
    get:
      operationId: exclusions_list
      description: Days that forecasts leave out.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      tags:
      - exclusions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedExclusionList'
          description: ''
    post:
      operationId: exclusions_create
      description: Days that forecasts leave out.
      tags:
      - exclusions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ExclusionRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ExclusionRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ExclusionRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Exclusion'
          description: ''
  /api/v1/exclusions/{id}/:
    get:
      operationId: exclusions_retrieve
      description: Days that forecasts leave out.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - exclusions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Exclusion'
          description: ''
    put:
      operationId: exclusions_update
      description: Days that forecasts leave out.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - exclusions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ExclusionRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ExclusionRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ExclusionRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Exclusion'
          description: ''
    patch:
      operationId: exclusions_partial_update
      description: Days that forecasts leave out.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - exclusions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedExclusionRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedExclusionRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedExclusionRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Exclusion'
          description: ''
    delete:
      operationId: exclusions_destroy
      description: Days that forecasts leave out.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - exclusions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
  /api/v1/findings/:
    get:
      operationId: findings_retrieve
      description: Why classes missed their targets, as proposed actions.
      parameters:
      - in: query
        name: from
        schema:
          type: string
        description: An ISO 8601 time, included.
        required: true
      - in: query
        name: to
        schema:
          type: string
        description: An ISO 8601 time, left out.
        required: true
      tags:
      - findings
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FleetFindings'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/forecasts/{name}/:
    get:
      operationId: forecasts_retrieve
      description: A class's peak demand and lengths by month, its backtest and its
        track record.
      parameters:
      - in: query
        name: as_of
        schema:
          type: string
        description: Only data before this day is used. Today if empty.
      - in: query
        name: months
        schema:
          type: integer
        description: 12 if empty.
      - in: path
        name: name
        schema:
          type: string
        required: true
      tags:
      - forecasts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ClassForecast'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/gpu-triggers/:
    get:
      operationId: gpu_triggers_retrieve
      description: When each class on CPU should move to GPU.
      parameters:
      - in: query
        name: as_of
        schema:
          type: string
        description: Only data before this day is used. Today if empty.
      - in: query
        name: scenario
        schema:
          type: string
        description: The plan of record if empty.
      tags:
      - gpu-triggers
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GpuTriggers'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/imports/:
    get:
      operationId: imports_list
      description: Imported files, newest first.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      tags:
      - imports
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedUploadList'
          description: ''
    post:
      operationId: imports_create
      description: Imports files. Over 16 MB, or behind a long import, the answer
        is a job to follow at /api/v1/jobs/{id}/.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: The same key and data get the first answer again, for 30 days.
      tags:
      - imports
      requestBody:
        content:
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                class:
                  type: string
                  description: 'For traffic: whose it is.'
                create:
                  type: string
                  description: ''
                profile:
                  type: string
                  description: 'For a load test or an evaluation: what one replica
                    was.'
                replicas:
                  type: string
                  description: That served the load test. As the file says, or 1,
                    if empty.
                timezone:
                  type: string
                  description: For times without an offset. The installation's if
                    empty.
                start:
                  type: string
                  description: Time 0 of a trace whose times are relative, such as
                    2026-03-01T09:00.
                values:
                  type: string
                  description: 'What a demand table or a panel''s export holds: counts,
                    rates or counter.'
                interval:
                  type: string
                  description: Of each demand row, such as 1h, if the rows do not
                    show it.
                date_order:
                  type: string
                  description: ''
                decimal:
                  type: string
                  description: ''
                class_column:
                  type: string
                  description: Whose values name the classes, such as team_id.
                model:
                  type: string
                  description: Reads only this model's rows of a log or a usage export.
                request_tokens:
                  type: string
                  description: Input and output together, for an export that counts
                    no requests, such as Anthropic's.
                final:
                  type: string
                  description: It is the whole month's, though its charges stop early.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Imported'
          description: ''
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/imports/{id}/:
    get:
      operationId: imports_retrieve
      description: One imported file.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - imports
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Upload'
          description: ''
    delete:
      operationId: imports_destroy
      description: Undoes the import. Whatever it replaced stands again.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - imports
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Undone'
          description: ''
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/imports/preview/:
    post:
      operationId: imports_preview_create
      description: Says what files hold, as `loadline inspect` does, and stores nothing.
      tags:
      - imports
      requestBody:
        content:
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                class:
                  type: string
                  description: 'For traffic: whose it is.'
                create:
                  type: string
                  description: ''
                profile:
                  type: string
                  description: 'For a load test or an evaluation: what one replica
                    was.'
                replicas:
                  type: string
                  description: That served the load test. As the file says, or 1,
                    if empty.
                timezone:
                  type: string
                  description: For times without an offset. The installation's if
                    empty.
                start:
                  type: string
                  description: Time 0 of a trace whose times are relative, such as
                    2026-03-01T09:00.
                values:
                  type: string
                  description: 'What a demand table or a panel''s export holds: counts,
                    rates or counter.'
                interval:
                  type: string
                  description: Of each demand row, such as 1h, if the rows do not
                    show it.
                date_order:
                  type: string
                  description: ''
                decimal:
                  type: string
                  description: ''
                class_column:
                  type: string
                  description: Whose values name the classes, such as team_id.
                model:
                  type: string
                  description: Reads only this model's rows of a log or a usage export.
                request_tokens:
                  type: string
                  description: Input and output together, for an export that counts
                    no requests, such as Anthropic's.
                final:
                  type: string
                  description: It is the whole month's, though its charges stop early.
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Inspected'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/invoice-rules/:
    get:
      operationId: invoice_rules_list
      description: Rules that give invoice rows to a pool or an API.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      tags:
      - invoice-rules
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedInvoiceRuleList'
          description: ''
    post:
      operationId: invoice_rules_create
      description: Rules that give invoice rows to a pool or an API.
      tags:
      - invoice-rules
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/InvoiceRuleRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/InvoiceRuleRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/InvoiceRuleRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InvoiceRule'
          description: ''
  /api/v1/invoice-rules/{id}/:
    get:
      operationId: invoice_rules_retrieve
      description: Rules that give invoice rows to a pool or an API.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - invoice-rules
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InvoiceRule'
          description: ''
    put:
      operationId: invoice_rules_update
      description: Rules that give invoice rows to a pool or an API.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - invoice-rules
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/InvoiceRuleRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/InvoiceRuleRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/InvoiceRuleRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InvoiceRule'
          description: ''
    patch:
      operationId: invoice_rules_partial_update
      description: Rules that give invoice rows to a pool or an API.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - invoice-rules
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedInvoiceRuleRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedInvoiceRuleRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedInvoiceRuleRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InvoiceRule'
          description: ''
    delete:
      operationId: invoice_rules_destroy
      description: Rules that give invoice rows to a pool or an API.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - invoice-rules
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
  /api/v1/invoices/:
    get:
      operationId: invoices_retrieve
      description: Modelled against billed cost, for each month that has an invoice.
      tags:
      - invoices
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Reconciliation'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/issued-forecasts/:
    get:
      operationId: issued_forecasts_list
      description: Issued forecasts, newest first.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      tags:
      - issued-forecasts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedIssuedForecastList'
          description: ''
    post:
      operationId: issued_forecasts_create
      description: Issues a forecast for each class that has none of today.
      tags:
      - issued-forecasts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
  /api/v1/issued-forecasts/{id}/:
    get:
      operationId: issued_forecasts_retrieve
      description: An issued forecast, its inputs, and whether they give its figures
        again.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - issued-forecasts
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReopenedForecast'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/jobs/{id}/:
    get:
      operationId: jobs_retrieve
      description: A job's progress, and its result once it is done. An ingest token
        sees only the jobs that it started.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - jobs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
  /api/v1/list-prices/:
    get:
      operationId: list_prices_retrieve
      description: The starter and imported list prices.
      parameters:
      - in: query
        name: search
        schema:
          type: string
        description: In the name, provider, region and hardware.
      tags:
      - list-prices
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ListPrices'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/offers/{name}/cost/:
    get:
      operationId: offers_cost_retrieve
      description: An offer's full cost, line by line.
      parameters:
      - in: query
        name: as_of
        schema:
          type: string
        description: Only data before this day is used. Today if empty.
      - in: path
        name: name
        schema:
          type: string
        required: true
      tags:
      - offers
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OfferCost'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/past-year/:
    get:
      operationId: past_year_retrieve
      description: What following the plan would have cost in the past year, beside
        what was held, a rule and hindsight.
      parameters:
      - in: query
        name: as_of
        schema:
          type: string
        description: Only data before this day is used. Today if empty.
      tags:
      - past-year
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PastYear'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/placement/:
    get:
      operationId: placement_retrieve
      description: Where each class could run, ranked.
      parameters:
      - in: query
        name: as_of
        schema:
          type: string
        description: Only data before this day is used. Today if empty.
      - in: query
        name: scenario
        schema:
          type: string
        description: The plan of record if empty.
      tags:
      - placement
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Placement'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/plan/:
    get:
      operationId: plan_retrieve
      description: The normal, high and failure cases for each pool, what to order,
        and the machines that the fleet needs.
      parameters:
      - in: query
        name: as_of
        schema:
          type: string
        description: Only data before this day is used. Today if empty.
      - in: query
        name: months
        schema:
          type: integer
        description: 12 if empty.
      - in: query
        name: scenario
        schema:
          type: string
        description: The plan of record if empty.
      tags:
      - plan
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Plan'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/plan/decisions/:
    get:
      operationId: plan_decisions_retrieve
      description: The decisions of today's plan, each with the id by which it is
        accepted.
      tags:
      - plan
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenDecisions'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/plan/decisions/{decision}/accept/:
    post:
      operationId: plan_decisions_accept_create
      description: Accepts a decision outside a review. Its order is approved at once.
      parameters:
      - in: path
        name: decision
        schema:
          type: string
        required: true
      tags:
      - plan
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AcceptBodyRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/AcceptBodyRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/AcceptBodyRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SupplyChange'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/pools/{name}/whatif/:
    get:
      operationId: pools_whatif_retrieve
      description: Runs a trial of up to 200,000 requests, without saving it. A class's
        option is like max_queue.chat.
      parameters:
      - in: query
        name: affinity_hit_rate
        schema:
          type: number
          format: double
        description: Share of prompt tokens, on the home replica.
      - in: query
        name: baseline_policy
        schema:
          type: string
      - in: query
        name: baseline_routing
        schema:
          type: string
      - in: query
        name: burst_idle_s
        schema:
          type: number
          format: double
        description: With no condition met. 300 if empty.
      - in: query
        name: burst_price
        schema:
          type: number
          format: double
        description: The pool's own if empty.
      - in: query
        name: burst_replicas
        schema:
          type: integer
        description: Started together, and paid for by the hour.
      - in: query
        name: burst_startup_s
        schema:
          type: number
          format: double
        description: 180 if empty.
      - in: query
        name: burst_when
        schema:
          type: string
        description: The elevated state's conditions if empty.
      - in: query
        name: calm_s
        schema:
          type: number
          format: double
        description: With no condition met. 30 if empty.
      - in: query
        name: case
        schema:
          type: string
      - in: query
        name: elevated_when
        schema:
          type: string
        description: Any of waiting or load (requests per replica), wait, tpot, or
          rate (per second), like 'waiting >= 2, wait >= 250ms'. From the targets
          if empty.
      - in: query
        name: failure_s
        schema:
          type: number
          format: double
        description: 600 if empty.
      - in: query
        name: fallback_replicas
        schema:
          type: integer
        description: 1 if empty.
      - in: query
        name: from
        schema:
          type: string
        description: Included.
      - in: query
        name: lose
        schema:
          type: string
      - in: query
        name: max_batch
        schema:
          type: integer
        description: vLLM's --max-num-seqs.
      - in: query
        name: month
        schema:
          type: string
        description: Such as 2027-03.
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: query
        name: peak_when
        schema:
          type: string
        description: Written in the same way. Twice those, or from the targets, if
          empty.
      - in: query
        name: policy
        schema:
          type: string
        description: The baseline is one shared pool.
      - in: query
        name: prefix_hit_rate
        schema:
          type: number
          format: double
        description: Share of prompt tokens, from 0 to 1.
      - in: query
        name: quantized
        schema:
          type: string
        description: It replaces the pool's profile.
      - in: query
        name: rank
        schema:
          type: string
        description: Each is tried by itself. It takes several times as long.
      - in: query
        name: replicas
        schema:
          type: integer
        description: The pool's own if empty.
      - in: query
        name: response_hit_rate
        schema:
          type: number
          format: double
        description: Share of requests, from 0 to 1.
      - in: query
        name: routing
        schema:
          type: string
      - in: query
        name: scale
        schema:
          type: number
          format: double
        description: 1.5 is half as much again, on both sides.
      - in: query
        name: seed
        schema:
          type: integer
        description: The same seed gives the same result.
      - in: query
        name: shorten_to
        schema:
          type: integer
        description: 1,024 if empty.
      - in: query
        name: skip_sizing
        schema:
          type: boolean
      - in: query
        name: smaller_model
        schema:
          type: string
        description: It gets replicas of its own.
      - in: query
        name: smaller_share
        schema:
          type: number
          format: double
        description: Of requests, from 0 to 1.
      - in: query
        name: stretch
        schema:
          type: string
        description: Recent is the last 28 days with data.
      - in: query
        name: surge
        schema:
          type: number
          format: double
        description: 'Times the usual arrivals: 2 doubles them.'
      - in: query
        name: tenant_concurrency
        schema:
          type: integer
        description: Requests over a limit go to their fallback.
      - in: query
        name: tenant_requests_per_min
        schema:
          type: number
          format: double
        description: For each tenant in the request logs.
      - in: query
        name: tenant_tokens_per_min
        schema:
          type: number
          format: double
        description: Input and output.
      - in: query
        name: to
        schema:
          type: string
        description: Left out.
      - in: query
        name: token_budget
        schema:
          type: integer
        description: vLLM's --max-num-batched-tokens.
      tags:
      - pools
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WhatIf'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/profiles/{name}/curves/:
    get:
      operationId: profiles_curves_retrieve
      description: A profile's service curves, with their last stable points, failure
        modes and flags.
      parameters:
      - in: query
        name: class
        schema:
          type: string
        description: The class whose targets judge the curves.
      - in: path
        name: name
        schema:
          type: string
        required: true
      tags:
      - profiles
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProfileCurves'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/profiles/{name}/model/:
    get:
      operationId: profiles_model_retrieve
      description: A profile's step times and limits, its error on load points left
        out, and each pool's replica rate.
      parameters:
      - in: path
        name: name
        schema:
          type: string
        required: true
      tags:
      - profiles
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelReport'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/profiles/{name}/prediction/:
    get:
      operationId: profiles_prediction_retrieve
      description: What one replica would do at a rate or a concurrency, and the highest
        rate that holds the targets.
      parameters:
      - in: query
        name: arrivals
        schema:
          type: string
        description: poisson or even. If empty, as in the load test.
      - in: query
        name: cached_share
        schema:
          type: number
          format: double
        description: Of prompt tokens, from 0 to 1.
      - in: query
        name: concurrency
        schema:
          type: integer
        description: Each sends a request when its last one ends.
      - in: query
        name: input_tokens
        schema:
          type: number
          format: double
        description: The mean.
        required: true
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: query
        name: output_tokens
        schema:
          type: number
          format: double
        description: The mean.
        required: true
      - in: query
        name: rate
        schema:
          type: number
          format: double
        description: For one replica.
      - in: query
        name: targets
        schema:
          type: string
        description: 'Parted by semicolons: ttft p95 <= 1s; tpot p95 <= 50ms'
      tags:
      - profiles
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Answer'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/profiles/{name}/production/:
    get:
      operationId: profiles_production_retrieve
      description: Modelled against observed latency in each day's busiest hour, and
        production's hours, for each pool.
      parameters:
      - in: path
        name: name
        schema:
          type: string
        required: true
      tags:
      - profiles
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProductionCheck'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/quality/:
    get:
      operationId: quality_retrieve
      description: Each profile's scores, and how it stands against the floors of
        the classes that run its model.
      tags:
      - quality
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/QualityOverview'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/quality/comparison/:
    get:
      operationId: quality_comparison_retrieve
      description: Two releases, score by score, with the standard error of each difference.
      parameters:
      - in: query
        name: baseline
        schema:
          type: string
        description: The name of a profile.
        required: true
      - in: query
        name: candidate
        schema:
          type: string
        description: The profile to judge by it.
        required: true
      tags:
      - quality
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReleaseComparison'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/requests/:
    post:
      operationId: requests_create
      description: Imports a batch of request rows. Fields that Loadline does not
        know are dropped.
      parameters:
      - in: header
        name: Idempotency-Key
        schema:
          type: string
        description: The same key and data get the first answer again, for 30 days.
      tags:
      - requests
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required:
              - requests
              additionalProperties: false
              properties:
                requests:
                  type: array
                  items:
                    type: object
                    description: The columns of a request table, or a LiteLLM spend
                      log.
                  minItems: 1
                  maxItems: 10000
                class:
                  type: string
                timezone:
                  type: string
                class_column:
                  type: string
                model:
                  type: string
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Imported'
          description: ''
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/retention/:
    get:
      operationId: retention_retrieve
      description: How many days request rows, five-minute windows and readings are
        kept. Null is for ever.
      tags:
      - retention
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Retention'
          description: ''
    put:
      operationId: retention_update
      description: How many days request rows, five-minute windows and readings are
        kept. Null is for ever.
      tags:
      - retention
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RetentionRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/RetentionRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/RetentionRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Retention'
          description: ''
  /api/v1/review-changes/:
    get:
      operationId: review_changes_list
      description: The audit trail of the set-up, the plans, reviews, actions, rules
        and settings, newest first.
      parameters:
      - in: query
        name: month
        schema:
          type: string
        description: Only this review's, such as 2026-11.
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      tags:
      - review-changes
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedReviewChangeList'
          description: ''
  /api/v1/review-settings/:
    get:
      operationId: review_settings_retrieve
      description: The schedule, the owners and the recipients.
      tags:
      - review-settings
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReviewSettings'
          description: ''
    patch:
      operationId: review_settings_partial_update
      description: Changes them. `recipients` may be a list.
      tags:
      - review-settings
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedSettingsBodyRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedSettingsBodyRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedSettingsBodyRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReviewSettings'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/reviews/:
    get:
      operationId: reviews_list
      description: Monthly reviews, newest first.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      tags:
      - reviews
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedListedReviewList'
          description: ''
    post:
      operationId: reviews_create
      description: Drafts a month's review, or brings its draft up to date, as a job.
      tags:
      - reviews
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DraftBodyRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/DraftBodyRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/DraftBodyRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/reviews/{month}/:
    get:
      operationId: reviews_retrieve
      description: A review's minutes, its sections and the results behind them.
      parameters:
      - in: path
        name: month
        schema:
          type: string
        required: true
      tags:
      - reviews
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MonthlyReview'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
    patch:
      operationId: reviews_partial_update
      description: Sets the chair, or the date, owner and evidence of the next decision.
      parameters:
      - in: path
        name: month
        schema:
          type: string
        required: true
      tags:
      - reviews
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedReviewBodyRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedReviewBodyRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedReviewBodyRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MonthlyReview'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/reviews/{month}/addenda/:
    post:
      operationId: reviews_addenda_create
      description: Adds a dated correction to an approved review.
      parameters:
      - in: path
        name: month
        schema:
          type: string
        required: true
      tags:
      - reviews
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TextBodyRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/TextBodyRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/TextBodyRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MonthlyReview'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/reviews/{month}/approve/:
    post:
      operationId: reviews_approve_create
      description: Approves a review, which freezes it.
      parameters:
      - in: path
        name: month
        schema:
          type: string
        required: true
      tags:
      - reviews
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MonthlyReview'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/reviews/{month}/decisions/{id}/:
    post:
      operationId: reviews_decisions_create
      description: Accepts, changes, defers or reopens a proposal.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - in: path
        name: month
        schema:
          type: string
        required: true
      tags:
      - reviews
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DecisionBodyRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/DecisionBodyRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/DecisionBodyRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MonthlyReview'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/reviews/{month}/orders/:
    get:
      operationId: reviews_orders_retrieve
      description: What has become of the orders of a review's decisions, as of today.
      parameters:
      - in: path
        name: month
        schema:
          type: string
        required: true
      tags:
      - reviews
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OrderOutcomes'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/reviews/{month}/report.{kind}:
    get:
      operationId: reviews_report._retrieve
      description: The report, as pdf, xlsx or json.
      parameters:
      - in: path
        name: kind
        schema:
          type: string
        required: true
      - in: path
        name: month
        schema:
          type: string
        required: true
      tags:
      - reviews
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
  /api/v1/reviews/{month}/sections/{topic}/:
    patch:
      operationId: reviews_sections_partial_update
      description: Names the owner of service, infrastructure or finance.
      parameters:
      - in: path
        name: month
        schema:
          type: string
        required: true
      - in: path
        name: topic
        schema:
          type: string
        required: true
      tags:
      - reviews
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedOwnerBodyRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedOwnerBodyRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedOwnerBodyRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MonthlyReview'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/reviews/{month}/sections/{topic}/notes/:
    post:
      operationId: reviews_sections_notes_create
      description: Adds a note to a section.
      parameters:
      - in: path
        name: month
        schema:
          type: string
        required: true
      - in: path
        name: topic
        schema:
          type: string
        required: true
      tags:
      - reviews
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TextBodyRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/TextBodyRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/TextBodyRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MonthlyReview'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/reviews/{month}/sections/{topic}/notes/{id}/:
    delete:
      operationId: reviews_sections_notes_destroy
      description: Removes a note. Its text stays in the audit trail.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - in: path
        name: month
        schema:
          type: string
        required: true
      - in: path
        name: topic
        schema:
          type: string
        required: true
      tags:
      - reviews
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MonthlyReview'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/reviews/{month}/sections/{topic}/sign-off/:
    post:
      operationId: reviews_sections_sign_off_create
      description: Signs a section off, as its owner or an approver.
      parameters:
      - in: path
        name: month
        schema:
          type: string
        required: true
      - in: path
        name: topic
        schema:
          type: string
        required: true
      tags:
      - reviews
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MonthlyReview'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
    delete:
      operationId: reviews_sections_sign_off_destroy
      description: Withdraws the sign-off.
      parameters:
      - in: path
        name: month
        schema:
          type: string
        required: true
      - in: path
        name: topic
        schema:
          type: string
        required: true
      tags:
      - reviews
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MonthlyReview'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/reviews/{month}/send/:
    post:
      operationId: reviews_send_create
      description: Sends the report to the recipients and the webhook.
      parameters:
      - in: path
        name: month
        schema:
          type: string
        required: true
      tags:
      - reviews
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                type: object
                properties:
                  queued:
                    type: integer
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/running/:
    get:
      operationId: running_retrieve
      description: Each pool as it was planned and as it was seen, with its drift
        and unhealthy devices.
      parameters:
      - in: query
        name: from
        schema:
          type: string
        description: An ISO 8601 time, included.
        required: true
      - in: query
        name: to
        schema:
          type: string
        description: An ISO 8601 time, left out.
        required: true
      tags:
      - running
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FleetState'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/scenarios/:
    get:
      operationId: scenarios_list
      description: Sets of assumptions. Deleting one archives it.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      tags:
      - scenarios
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedScenarioList'
          description: ''
    post:
      operationId: scenarios_create
      description: Sets of assumptions. Deleting one archives it.
      tags:
      - scenarios
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScenarioRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ScenarioRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ScenarioRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Scenario'
          description: ''
  /api/v1/scenarios/{id}/:
    get:
      operationId: scenarios_retrieve
      description: Sets of assumptions. Deleting one archives it.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - scenarios
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Scenario'
          description: ''
    put:
      operationId: scenarios_update
      description: Sets of assumptions. Deleting one archives it.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - scenarios
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScenarioRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/ScenarioRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ScenarioRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Scenario'
          description: ''
    patch:
      operationId: scenarios_partial_update
      description: Sets of assumptions. Deleting one archives it.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - scenarios
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedScenarioRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedScenarioRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedScenarioRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Scenario'
          description: ''
    delete:
      operationId: scenarios_destroy
      description: Sets of assumptions. Deleting one archives it.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - scenarios
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
  /api/v1/scenarios/{id}/adopt/:
    post:
      operationId: scenarios_adopt_create
      description: Makes it the plan of record.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - scenarios
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Scenario'
          description: ''
  /api/v1/scenarios/{id}/effects/:
    get:
      operationId: scenarios_effects_retrieve
      description: What each of its assumptions does to the order-by dates and to
        the cost.
      parameters:
      - in: query
        name: as_of
        schema:
          type: string
        description: Only data before this day is used. Today if empty.
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - scenarios
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScenarioEffects'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/scenarios/comparison/:
    get:
      operationId: scenarios_comparison_retrieve
      description: Every scenario beside history alone.
      parameters:
      - in: query
        name: as_of
        schema:
          type: string
        description: Only data before this day is used. Today if empty.
      tags:
      - scenarios
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScenarioComparison'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/schema/:
    get:
      operationId: schema_retrieve
      description: |-
        OpenApi3 schema for this API. Format can be selected via content negotiation.

        - YAML: application/vnd.oai.openapi
        - JSON: application/vnd.oai.openapi+json
      parameters:
      - in: query
        name: format
        schema:
          type: string
          enum:
          - json
          - yaml
      tags:
      - schema
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/vnd.oai.openapi:
              schema:
                type: object
                additionalProperties: {}
            application/yaml:
              schema:
                type: object
                additionalProperties: {}
            application/vnd.oai.openapi+json:
              schema:
                type: object
                additionalProperties: {}
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
  /api/v1/setup/:
    get:
      operationId: setup_retrieve
      description: The whole set-up, with the keys of the set-up file.
      tags:
      - setup
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SetupFile'
          description: ''
    put:
      operationId: setup_update
      description: Applies a set-up file, all or nothing. Only an admin's session
        may change a source or the retention.
      parameters:
      - in: query
        name: dry_run
        schema:
          type: boolean
        description: Stores nothing, and shows the effect.
      tags:
      - setup
      requestBody:
        content:
          application/yaml:
            schema:
              $ref: '#/components/schemas/SetupFileRequest'
          application/json:
            schema:
              $ref: '#/components/schemas/SetupFileRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Outcome'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/setup/schema/:
    get:
      operationId: setup_schema_retrieve
      description: A JSON Schema of the set-up file, for editors.
      tags:
      - setup
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
  /api/v1/sites/:
    get:
      operationId: sites_list
      description: Edge sites, and the limits on what can run there.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      tags:
      - sites
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedSiteList'
          description: ''
    post:
      operationId: sites_create
      description: Edge sites, and the limits on what can run there.
      tags:
      - sites
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SiteRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/SiteRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/SiteRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Site'
          description: ''
  /api/v1/sites/{id}/:
    get:
      operationId: sites_retrieve
      description: Edge sites, and the limits on what can run there.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - sites
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Site'
          description: ''
    put:
      operationId: sites_update
      description: Edge sites, and the limits on what can run there.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - sites
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SiteRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/SiteRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/SiteRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Site'
          description: ''
    patch:
      operationId: sites_partial_update
      description: Edge sites, and the limits on what can run there.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - sites
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedSiteRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedSiteRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedSiteRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Site'
          description: ''
    delete:
      operationId: sites_destroy
      description: Edge sites, and the limits on what can run there.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - sites
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
  /api/v1/size/:
    get:
      operationId: size_retrieve
      description: Whether a model fits in memory, on how many devices, and roughly
        how fast, without a load test.
      parameters:
      - in: query
        name: active_parameters_b
        schema:
          type: number
          format: double
        description: Parameters used for each token, in a mixture of experts.
      - in: query
        name: attention
        schema:
          type: string
        description: tensor, or data-parallel, which gives each device its own sessions.
      - in: query
        name: bandwidth_gb_s
        schema:
          type: number
          format: double
        description: Of one device's memory, in place of the table's.
      - in: query
        name: cache_precision
        schema:
          type: string
        description: bf16, or fp8 for an 8-bit cache.
      - in: query
        name: cached_share
        schema:
          type: number
          format: double
        description: The share of a prompt, such as 0.8.
      - in: query
        name: config
        schema:
          type: string
        description: The text of the model's config.json.
      - in: query
        name: context
        schema:
          type: integer
        description: Of one session, with its answer. 4096 if empty.
      - in: query
        name: cores
        schema:
          type: integer
        description: Physical cores, in place of the table's.
      - in: query
        name: device
        schema:
          type: string
        description: Such as H100 or Xeon. The common ones if empty.
      - in: query
        name: fetch
        schema:
          type: boolean
        description: Fetch the model's config.json from Hugging Face, by its name.
      - in: query
        name: kind
        schema:
          type: string
        description: gpu or cpu, for a device that is not listed.
      - in: query
        name: kv_kb_per_token
        schema:
          type: number
          format: double
        description: In place of what is usual for the model.
      - in: query
        name: memory_gb
        schema:
          type: number
          format: double
        description: Of one device, in place of the table's.
      - in: query
        name: model
        schema:
          type: string
        description: 'A name such as llama-3.1-8b, or a size: 13b.'
      - in: query
        name: output_tokens
        schema:
          type: integer
        description: 300 if empty.
      - in: query
        name: parameters_b
        schema:
          type: number
          format: double
        description: For a model whose name does not tell.
      - in: query
        name: precision
        schema:
          type: string
        description: Such as bf16, fp8 or q4_k_m.
      - in: query
        name: runtime
        schema:
          type: string
        description: Such as vllm, sglang, trtllm or llama.cpp.
      - in: query
        name: sessions
        schema:
          type: integer
        description: Sessions that are answered at the same moment. 1 if empty.
      - in: query
        name: speed
        schema:
          type: number
          format: double
        description: What a person who waits needs. 10 if empty.
      - in: query
        name: tflops
        schema:
          type: number
          format: double
        description: Of one device, in 16 bits and without sparsity, in place of the
          table's.
      - in: query
        name: use
        schema:
          type: string
        description: interactive (a person waits) or batch.
      tags:
      - size
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CalculatedSize'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/sources/:
    get:
      operationId: sources_retrieve
      description: How far each source has been read, and how old its newest data
        is.
      tags:
      - sources
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SourceStatuses'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/sources/{name}/discovery/:
    get:
      operationId: sources_discovery_retrieve
      description: The runtimes, labels and proposed classes that were last found
        in a source.
      parameters:
      - in: path
        name: name
        schema:
          type: string
        required: true
      tags:
      - sources
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Discovery'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
    post:
      operationId: sources_discovery_create
      description: Starts a job that looks again.
      parameters:
      - in: path
        name: name
        schema:
          type: string
        required: true
      tags:
      - sources
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/spend/:
    get:
      operationId: spend_retrieve
      description: 'Where the money went: by pool and what it bought, and by class,
        owner and tenant.'
      parameters:
      - in: query
        name: from
        schema:
          type: string
        description: The first day. The last whole month if both are empty.
      - in: query
        name: to
        schema:
          type: string
        description: The day after the last.
      tags:
      - spend
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Spend'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/summary/:
    get:
      operationId: summary_retrieve
      description: Service units and percentiles for each class over a range.
      parameters:
      - in: query
        name: from
        schema:
          type: string
        description: An ISO 8601 time, included.
        required: true
      - in: query
        name: to
        schema:
          type: string
        description: An ISO 8601 time, left out.
        required: true
      tags:
      - summary
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Summary'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/summary/{name}/:
    get:
      operationId: summary_of_class
      description: One class's summary, with its peaks, lengths, overloads and changes
        of release.
      parameters:
      - in: query
        name: from
        schema:
          type: string
        description: An ISO 8601 time, included.
        required: true
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: query
        name: to
        schema:
          type: string
        description: An ISO 8601 time, left out.
        required: true
      tags:
      - summary
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ClassDetail'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/supply/:
    get:
      operationId: supply_list
      description: 'Orders: replicas that are to arrive or retire, commitments, purchases
        and moves. Deleting one cancels it.'
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      tags:
      - supply
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedSupplyChangeList'
          description: ''
    post:
      operationId: supply_create
      description: 'Orders: replicas that are to arrive or retire, commitments, purchases
        and moves. Deleting one cancels it.'
      tags:
      - supply
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SupplyChangeRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/SupplyChangeRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/SupplyChangeRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SupplyChange'
          description: ''
  /api/v1/supply/{id}/:
    get:
      operationId: supply_retrieve
      description: 'Orders: replicas that are to arrive or retire, commitments, purchases
        and moves. Deleting one cancels it.'
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - supply
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SupplyChange'
          description: ''
    put:
      operationId: supply_update
      description: 'Orders: replicas that are to arrive or retire, commitments, purchases
        and moves. Deleting one cancels it.'
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - supply
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SupplyChangeRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/SupplyChangeRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/SupplyChangeRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SupplyChange'
          description: ''
    patch:
      operationId: supply_partial_update
      description: 'Orders: replicas that are to arrive or retire, commitments, purchases
        and moves. Deleting one cancels it.'
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - supply
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedSupplyChangeRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedSupplyChangeRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedSupplyChangeRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SupplyChange'
          description: ''
    delete:
      operationId: supply_destroy
      description: 'Orders: replicas that are to arrive or retire, commitments, purchases
        and moves. Deleting one cancels it.'
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - supply
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
  /api/v1/supply/{id}/complete/:
    post:
      operationId: supply_complete_create
      description: Records the delivery of all or part of it, which changes the set-up.
        Answers with what was delivered.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - supply
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DeliveryBodyRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/DeliveryBodyRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/DeliveryBodyRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SupplyChange'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/sync/:
    post:
      operationId: sync_create
      description: Starts a job that pulls every source.
      tags:
      - sync
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
  /api/v1/target-prices/:
    get:
      operationId: target_prices_retrieve
      description: What tighter or looser latency targets would cost each pool.
      parameters:
      - in: query
        name: as_of
        schema:
          type: string
        description: Only data before this day is used. Today if empty.
      tags:
      - target-prices
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TargetPrices'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/track-record/:
    get:
      operationId: track_record_retrieve
      description: Issued forecasts against what happened, and the classes whose demand
        has left the band.
      parameters:
      - in: query
        name: as_of
        schema:
          type: string
        description: Only data before this day is used. Today if empty.
      tags:
      - track-record
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrackRecord'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/training-goals/:
    get:
      operationId: training_goals_list
      description: The samples that a training class needs to reach a score.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      tags:
      - training-goals
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTrainingGoalList'
          description: ''
    post:
      operationId: training_goals_create
      description: The samples that a training class needs to reach a score.
      tags:
      - training-goals
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TrainingGoalRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/TrainingGoalRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/TrainingGoalRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrainingGoal'
          description: ''
  /api/v1/training-goals/{id}/:
    get:
      operationId: training_goals_retrieve
      description: The samples that a training class needs to reach a score.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - training-goals
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrainingGoal'
          description: ''
    put:
      operationId: training_goals_update
      description: The samples that a training class needs to reach a score.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - training-goals
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TrainingGoalRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/TrainingGoalRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/TrainingGoalRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrainingGoal'
          description: ''
    patch:
      operationId: training_goals_partial_update
      description: The samples that a training class needs to reach a score.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - training-goals
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedTrainingGoalRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedTrainingGoalRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedTrainingGoalRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TrainingGoal'
          description: ''
    delete:
      operationId: training_goals_destroy
      description: The samples that a training class needs to reach a score.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - training-goals
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
  /api/v1/trials/:
    get:
      operationId: trials_list
      description: Saved trials, newest first, without their results.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      tags:
      - trials
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTrialList'
          description: ''
    post:
      operationId: trials_create
      description: Starts a trial as a job.
      tags:
      - trials
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewTrialRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/NewTrialRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/NewTrialRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Trial'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/trials/{id}/:
    get:
      operationId: trials_retrieve
      description: A saved trial, with its result once its job is done.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - trials
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SavedTrial'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/trigger-rules/:
    get:
      operationId: trigger_rules_list
      description: Triggers of your own, on any metric.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      tags:
      - trigger-rules
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTriggerRuleList'
          description: ''
    post:
      operationId: trigger_rules_create
      description: Triggers of your own, on any metric.
      tags:
      - trigger-rules
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RuleBodyRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/RuleBodyRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/RuleBodyRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TriggerRule'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/trigger-rules/{id}/:
    patch:
      operationId: trigger_rules_partial_update
      description: Changes or pauses a rule.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - trigger-rules
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedRuleBodyRequest'
          application/x-www-form-urlencoded:
            schema:
              $ref: '#/components/schemas/PatchedRuleBodyRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PatchedRuleBodyRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TriggerRule'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
    delete:
      operationId: trigger_rules_destroy
      description: Removes a rule. What it fired is kept.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - trigger-rules
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
  /api/v1/triggers/:
    get:
      operationId: triggers_list
      description: Each episode of each trigger, newest first.
      parameters:
      - name: page
        required: false
        in: query
        description: A page number within the paginated result set.
        schema:
          type: integer
      tags:
      - triggers
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedReviewTriggerList'
          description: ''
  /api/v1/triggers/check/:
    post:
      operationId: triggers_check_create
      description: Runs the daily check now, as a job.
      tags:
      - triggers
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
        '400':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '403':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '404':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
        '409':
          content:
            application/json:
              schema:
                type: object
                properties:
                  detail:
                    type: string
          description: ''
components:
  schemas:
    AcceptBodyRequest:
      type: object
      description: A misspelt key must not pass for one that was left out.
      properties:
        choice:
          type:
          - string
          - number
          - 'null'
          description: leaner, recommended, safer or high case.
        machines:
          type:
          - integer
          - 'null'
          description: At the same price each.
        'on':
          type:
          - string
          - number
          - 'null'
          description: If empty, when it is needed or can first arrive.
        note:
          type:
          - string
          - number
          - 'null'
        title:
          type:
          - string
          - number
          - 'null'
          description: The title that you read. Advice that has changed is refused.
    ActionMetric:
      properties:
        metric:
          title: Metric
          type: string
        label:
          title: Label
          type: string
        unit:
          title: Unit
          type: string
        of:
          anyOf:
          - type: string
          - type: 'null'
          title: Of
      required:
      - metric
      - label
      - unit
      - of
      title: ActionMetric
      type: object
    ActionMetrics:
      properties:
        metrics:
          items:
            $ref: '#/components/schemas/ActionMetric'
          title: Metrics
          type: array
      required:
      - metrics
      title: ActionMetrics
      type: object
    ActionOutcome:
      properties:
        status:
          default: open
          title: Status
          type: string
        text:
          default: Not done yet.
          title: Text
          type: string
        before:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Before
        after:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: After
        first_day:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: First Day
        last_day:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: Last Day
        days:
          items:
            format: date
            type: string
          title: Days
          type: array
        values:
          items:
            anyOf:
            - type: number
            - type: 'null'
          title: Values
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
      title: ActionOutcome
      type: object
      required: []
    Adopted:
      properties:
        profile:
          title: Profile
          type: string
        pool:
          title: Pool
          type: string
        next_step:
          title: Next Step
          type: string
      required:
      - profile
      - pool
      - next_step
      title: Adopted
      type: object
    Answer:
      description: A declined answer has a warning and no figures.
      properties:
        profile:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Profile
        run:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Run
        stable:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          title: Stable
        request_rate_achieved:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Request Rate Achieved
        output_tokens_per_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Output Tokens Per S
        ttft:
          $ref: '#/components/schemas/PredictedLatency'
          default:
            mean: null
            p50: null
            p95: null
            p99: null
            range:
              mean: null
              p50: null
              p95: null
              p99: null
        tpot:
          $ref: '#/components/schemas/PredictedLatency'
          default:
            mean: null
            p50: null
            p95: null
            p99: null
            range:
              mean: null
              p50: null
              p95: null
              p99: null
        e2e:
          $ref: '#/components/schemas/PredictedLatency'
          default:
            mean: null
            p50: null
            p95: null
            p99: null
            range:
              mean: null
              p50: null
              p95: null
              p99: null
        max_rate:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Max Rate
        max_rate_range:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - type: number
            type: array
          - type: 'null'
          default: null
          title: Max Rate Range
        limited_by:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Limited By
        arrivals:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Arrivals
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        command:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Command
        basis:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Basis
        assumptions:
          items:
            type: string
          title: Assumptions
          type: array
      title: Answer
      type: object
    Assumption:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        id:
          type: integer
          readOnly: true
        kind:
          $ref: '#/components/schemas/AssumptionKindEnum'
        starts_on:
          type: string
          format: date
        ends_on:
          type:
          - string
          - 'null'
          format: date
        normal:
          type: number
          format: double
          description: A share; a share a month for growth; requests a day for a launch.
        high:
          type: number
          format: double
          description: The same in the high case.
        yearly:
          type: boolean
          title: Comes back every year
        owner:
          type: string
          description: Who answers for it.
          maxLength: 100
        reason:
          type: string
          maxLength: 500
        scenario:
          type: string
          description: The plan of record if left out.
        to_pool:
          type:
          - string
          - 'null'
        class:
          type: string
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
      required:
      - class
      - high
      - id
      - kind
      - normal
      - owner
      - reason
      - starts_on
    AssumptionEffect:
      description: The scenario with it, against the scenario without it.
      properties:
        id:
          title: Id
          type: integer
        text:
          title: Text
          type: string
        shifts:
          items:
            $ref: '#/components/schemas/DateShift'
          title: Shifts
          type: array
        cost_normal:
          anyOf:
          - type: string
          - type: 'null'
          title: Cost Normal
        cost_high:
          anyOf:
          - type: string
          - type: 'null'
          title: Cost High
      required:
      - id
      - text
      - shifts
      - cost_normal
      - cost_high
      title: AssumptionEffect
      type: object
    AssumptionKindEnum:
      enum:
      - users
      - growth
      - launch
      - event
      - context
      - answers
      - move
      - retire
      type: string
      description: |-
        * `users` - More users
        * `growth` - A growth rate that replaces the trend
        * `launch` - A launch
        * `event` - A seasonal event
        * `context` - Longer contexts
        * `answers` - Longer answers
        * `move` - A move to another model
        * `retire` - A retirement
    AssumptionRequest:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        kind:
          $ref: '#/components/schemas/AssumptionKindEnum'
        starts_on:
          type: string
          format: date
        ends_on:
          type:
          - string
          - 'null'
          format: date
        normal:
          type: number
          format: double
          description: A share; a share a month for growth; requests a day for a launch.
        high:
          type: number
          format: double
          description: The same in the high case.
        yearly:
          type: boolean
          title: Comes back every year
        owner:
          type: string
          minLength: 1
          description: Who answers for it.
          maxLength: 100
        reason:
          type: string
          minLength: 1
          maxLength: 500
        scenario:
          type: string
          minLength: 1
          description: The plan of record if left out.
        to_pool:
          type:
          - string
          - 'null'
          minLength: 1
        class:
          type: string
          minLength: 1
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
      required:
      - class
      - high
      - kind
      - normal
      - owner
      - reason
      - starts_on
    Backtest:
      properties:
        class:
          title: Class
          type: string
        start:
          format: date-time
          title: Start
          type: string
        end:
          format: date-time
          title: End
          type: string
        currency:
          title: Currency
          type: string
        cold_start_s:
          title: Cold Start S
          type: integer
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        assumptions:
          items:
            type: string
          title: Assumptions
          type: array
        replica_rate:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Replica Rate
        rules:
          items:
            $ref: '#/components/schemas/ScalerRule'
          title: Rules
          type: array
        observed_late_share:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Observed Late Share
        as_it_ran:
          anyOf:
          - $ref: '#/components/schemas/ScalerRule'
          - type: 'null'
          default: null
        scale_on:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Scale On
        recommended:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Recommended
        exported:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Exported
        query:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Query
        scaled_object:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Scaled Object
        trigger_authentication:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Trigger Authentication
        guardrails:
          items:
            type: string
          title: Guardrails
          type: array
        times:
          items:
            format: date-time
            type: string
          title: Times
          type: array
        needed:
          items:
            type: number
          title: Needed
          type: array
      required:
      - class
      - start
      - end
      - currency
      - cold_start_s
      - warnings
      title: Backtest
      type: object
    BandBreach:
      properties:
        class:
          title: Class
          type: string
        side:
          title: Side
          type: string
        since:
          format: date
          title: Since
          type: string
        days:
          title: Days
          type: integer
        text:
          title: Text
          type: string
      required:
      - class
      - side
      - since
      - days
      - text
      title: BandBreach
      type: object
    BatchDay:
      properties:
        day:
          format: date
          title: Day
          type: string
        arrived:
          anyOf:
          - type: number
          - type: 'null'
          title: Arrived
        done:
          anyOf:
          - type: number
          - type: 'null'
          title: Done
        met:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Met
        target:
          default: ''
          title: Target
          type: string
      required:
      - day
      - arrived
      - done
      - met
      title: BatchDay
      type: object
    BatchPlan:
      properties:
        class:
          title: Class
          type: string
        unit:
          title: Unit
          type: string
        window:
          title: Window
          type: string
        per_day:
          title: Per Day
          type: number
        spare_per_day:
          title: Spare Per Day
          type: number
        goal:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Goal
        samples_to_goal:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Samples To Goal
        goal_on_normal:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: Goal On Normal
        goal_on_high:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: Goal On High
      required:
      - class
      - unit
      - window
      - per_day
      - spare_per_day
      title: BatchPlan
      type: object
    BeforeAndAfter:
      properties:
        class:
          title: Class
          type: string
        at:
          format: date-time
          title: At
          type: string
        measures:
          items:
            $ref: '#/components/schemas/LikeForLike'
          title: Measures
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
      required:
      - class
      - at
      - measures
      - warnings
      title: BeforeAndAfter
      type: object
    Breakeven:
      properties:
        below:
          title: Below
          type: string
        above:
          title: Above
          type: string
        rate:
          title: Rate
          type: number
        below_profile:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Below Profile
        above_profile:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Above Profile
        sessions:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Sessions
        peak_sessions:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Peak Sessions
        normal_on:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: Normal On
        high_on:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: High On
      required:
      - below
      - above
      - rate
      title: Breakeven
      type: object
    Budget:
      description: Its totals are over the months that have a budget, or over all
        if none has.
      properties:
        as_of:
          format: date
          title: As Of
          type: string
        year:
          title: Year
          type: integer
        currency:
          title: Currency
          type: string
        months:
          items:
            $ref: '#/components/schemas/BudgetMonth'
          title: Months
          type: array
        budget:
          anyOf:
          - type: string
          - type: 'null'
          title: Budget
        actual:
          anyOf:
          - type: string
          - type: 'null'
          title: Actual
        normal:
          anyOf:
          - type: string
          - type: 'null'
          title: Normal
        high:
          anyOf:
          - type: string
          - type: 'null'
          title: High
        overrun:
          anyOf:
          - $ref: '#/components/schemas/Overrun'
          - type: 'null'
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        scenario:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Scenario
      required:
      - as_of
      - year
      - currency
      - months
      - budget
      - actual
      - normal
      - high
      - overrun
      - warnings
      title: Budget
      type: object
    BudgetMonth:
      description: A month that is over has `actual`, and the others `normal` and
        `high`.
      properties:
        month:
          title: Month
          type: string
        budget:
          anyOf:
          - type: string
          - type: 'null'
          title: Budget
        actual:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Actual
        basis:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Basis
        normal:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Normal
        high:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: High
        machines:
          items:
            $ref: '#/components/schemas/MachinesPlanned'
          title: Machines
          type: array
        other:
          default: '0.00'
          title: Other
          type: string
        tokens:
          items:
            $ref: '#/components/schemas/TokensPlanned'
          title: Tokens
          type: array
      required:
      - month
      - budget
      title: BudgetMonth
      type: object
    CalculatedSize:
      properties:
        model:
          $ref: '#/components/schemas/ModelShape'
        precision:
          title: Precision
          type: string
        sessions:
          $ref: '#/components/schemas/Sessions'
        weights_gb:
          title: Weights Gb
          type: number
        cache_gb:
          title: Cache Gb
          type: number
        state_gb:
          title: State Gb
          type: number
        kv_kb_per_token:
          title: Kv Kb Per Token
          type: number
        options:
          items:
            $ref: '#/components/schemas/DeviceSizing'
          title: Options
          type: array
        assumptions:
          items:
            type: string
          title: Assumptions
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        basis:
          default: estimated
          title: Basis
          type: string
      required:
      - model
      - precision
      - sessions
      - weights_gb
      - cache_gb
      - state_gb
      - kv_kb_per_token
      - options
      - assumptions
      - warnings
      title: CalculatedSize
      type: object
    CaseLines:
      properties:
        low:
          items:
            type: number
          title: Low
          type: array
        normal:
          items:
            type: number
          title: Normal
          type: array
        high:
          items:
            type: number
          title: High
          type: array
      required:
      - low
      - normal
      - high
      title: CaseLines
      type: object
    CashLine:
      properties:
        option:
          title: Option
          type: string
        cumulative:
          items:
            type: string
          title: Cumulative
          type: array
        owning_wins_from_month:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Owning Wins From Month
      required:
      - option
      - cumulative
      title: CashLine
      type: object
    CauseFinding:
      description: The episodes of one cause, as a proposed action.
      properties:
        class:
          title: Class
          type: string
        cause:
          title: Cause
          type: string
        title:
          title: Title
          type: string
        evidence:
          title: Evidence
          type: string
        remedy:
          title: Remedy
          type: string
        kind:
          title: Kind
          type: string
        replicas_help:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Replicas Help
        episodes:
          title: Episodes
          type: integer
        missed_s:
          title: Missed S
          type: integer
        late_requests:
          title: Late Requests
          type: integer
        metric:
          title: Metric
          type: string
        goal:
          anyOf:
          - type: number
          - type: 'null'
          title: Goal
      required:
      - class
      - cause
      - title
      - evidence
      - remedy
      - kind
      - replicas_help
      - episodes
      - missed_s
      - late_requests
      - metric
      - goal
      title: CauseFinding
      type: object
    Caveat:
      properties:
        text:
          title: Text
          type: string
        remedy:
          default: ''
          title: Remedy
          type: string
        pools:
          items:
            type: string
          title: Pools
          type: array
        monthly_stake:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Monthly Stake
      required:
      - text
      title: Caveat
      type: object
    Change:
      description: Sizes are shares, except that a growth rate is a share a month,
        and a launch is in requests a day.
      properties:
        kind:
          title: Kind
          type: string
        starts_on:
          format: date
          title: Starts On
          type: string
        ends_on:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          title: Ends On
        normal:
          title: Normal
          type: number
        high:
          title: High
          type: number
        yearly:
          default: false
          title: Yearly
          type: boolean
        to_pool:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: To Pool
      required:
      - kind
      - starts_on
      - ends_on
      - normal
      - high
      title: Change
      type: object
    Check:
      description: The rates and the change are those of the traffic that fares worst.
      properties:
        passed:
          title: Passed
          type: boolean
        profile:
          title: Profile
          type: string
        runtime:
          anyOf:
          - type: string
          - type: 'null'
          title: Runtime
        baseline_rate:
          title: Baseline Rate
          type: number
        candidate_rate:
          title: Candidate Rate
          type: number
        change:
          title: Change
          type: number
        max_drop:
          title: Max Drop
          type: number
        effect:
          anyOf:
          - $ref: '#/components/schemas/Effect'
          - type: 'null'
        traffic:
          items:
            $ref: '#/components/schemas/CheckedTraffic'
          title: Traffic
          type: array
        quality:
          items:
            $ref: '#/components/schemas/CheckedQuality'
          title: Quality
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        markdown:
          default: ''
          title: Markdown
          type: string
      required:
      - passed
      - profile
      - runtime
      - baseline_rate
      - candidate_rate
      - change
      - max_drop
      - effect
      - traffic
      - quality
      - warnings
      title: Check
      type: object
    CheckedDay:
      description: A day's busiest hour.
      properties:
        day:
          format: date
          title: Day
          type: string
        per_replica_per_s:
          title: Per Replica Per S
          type: number
        release:
          anyOf:
          - type: string
          - type: 'null'
          title: Release
        observed_s:
          additionalProperties:
            type: number
          title: Observed S
          type: object
        modelled_s:
          additionalProperties:
            type: number
          title: Modelled S
          type: object
      required:
      - day
      - per_replica_per_s
      - release
      - observed_s
      - modelled_s
      title: CheckedDay
      type: object
    CheckedFigure:
      properties:
        name:
          title: Name
          type: string
        measured_s:
          title: Measured S
          type: number
        modelled_s:
          anyOf:
          - type: number
          - type: 'null'
          title: Modelled S
        range:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - type: number
            type: array
          - type: 'null'
          title: Range
      required:
      - name
      - measured_s
      - modelled_s
      - range
      title: CheckedFigure
      type: object
    CheckedPoint:
      properties:
        question:
          $ref: '#/components/schemas/Question'
        figures:
          items:
            $ref: '#/components/schemas/CheckedFigure'
          title: Figures
          type: array
      required:
      - question
      - figures
      title: CheckedPoint
      type: object
    CheckedQuality:
      properties:
        class:
          title: Class
          type: string
        standing:
          $ref: '#/components/schemas/Standing'
      required:
      - class
      - standing
      title: CheckedQuality
      type: object
    CheckedTraffic:
      properties:
        pool:
          anyOf:
          - type: string
          - type: 'null'
          title: Pool
        classes:
          items:
            type: string
          title: Classes
          type: array
        verdict:
          allOf:
          - $ref: '#/components/schemas/CheckedTrafficVerdictEnum'
          title: Verdict
        baseline_rate:
          title: Baseline Rate
          type: number
        candidate_rate:
          title: Candidate Rate
          type: number
        change:
          title: Change
          type: number
        best_change:
          anyOf:
          - type: number
          - type: 'null'
          title: Best Change
        failure_mode:
          anyOf:
          - type: string
          - type: 'null'
          title: Failure Mode
      required:
      - pool
      - classes
      - verdict
      - baseline_rate
      - candidate_rate
      - change
      - best_change
      - failure_mode
      title: CheckedTraffic
      type: object
    CheckedTrafficVerdictEnum:
      enum:
      - holds
      - within noise
      - drop
      type: string
    ClassDetail:
      properties:
        from:
          format: date-time
          title: From
          type: string
        to:
          format: date-time
          title: To
          type: string
        summary:
          $ref: '#/components/schemas/ClassSummary'
        load:
          $ref: '#/components/schemas/ClassLoad'
        input_lengths:
          $ref: '#/components/schemas/Lengths'
        output_lengths:
          $ref: '#/components/schemas/Lengths'
        overloads:
          items:
            $ref: '#/components/schemas/Overload'
          title: Overloads
          type: array
        releases:
          items:
            $ref: '#/components/schemas/ReleaseChange'
          title: Releases
          type: array
      required:
      - from
      - to
      - summary
      - load
      - input_lengths
      - output_lengths
      - overloads
      - releases
      title: ClassDetail
      type: object
    ClassForecast:
      properties:
        class:
          title: Class
          type: string
        as_of:
          format: date
          title: As Of
          type: string
        provisional:
          title: Provisional
          type: boolean
        needs_growth:
          title: Needs Growth
          type: boolean
        history_days:
          title: History Days
          type: integer
        growth_per_month:
          anyOf:
          - type: number
          - type: 'null'
          title: Growth Per Month
        burst_ratio:
          title: Burst Ratio
          type: number
        peak_rate:
          anyOf:
          - type: number
          - type: 'null'
          title: Peak Rate
        months:
          items:
            $ref: '#/components/schemas/ForecastMonth'
          title: Months
          type: array
        weekly:
          $ref: '#/components/schemas/WeeklyPeaks'
        backtest:
          items:
            $ref: '#/components/schemas/HorizonScore'
          title: Backtest
          type: array
        record:
          $ref: '#/components/schemas/ClassRecord'
        assumptions:
          items:
            type: string
          title: Assumptions
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
      required:
      - class
      - as_of
      - provisional
      - needs_growth
      - history_days
      - growth_per_month
      - burst_ratio
      - peak_rate
      - months
      - weekly
      - backtest
      - record
      - assumptions
      - warnings
      title: ClassForecast
      type: object
    ClassLoad:
      properties:
        mean_per_s:
          anyOf:
          - type: number
          - type: 'null'
          title: Mean Per S
        busiest_hour_per_s:
          anyOf:
          - type: number
          - type: 'null'
          title: Busiest Hour Per S
        busiest_window_per_s:
          anyOf:
          - type: number
          - type: 'null'
          title: Busiest Window Per S
        peak_to_mean:
          anyOf:
          - type: number
          - type: 'null'
          title: Peak To Mean
        running_mean:
          anyOf:
          - type: number
          - type: 'null'
          title: Running Mean
        running_peak:
          anyOf:
          - type: number
          - type: 'null'
          title: Running Peak
        waiting_mean:
          anyOf:
          - type: number
          - type: 'null'
          title: Waiting Mean
        waiting_peak:
          anyOf:
          - type: number
          - type: 'null'
          title: Waiting Peak
        read_from:
          items:
            type: string
          title: Read From
          type: array
        queue_longest_s:
          anyOf:
          - type: number
          - type: 'null'
          title: Queue Longest S
        week_per_s:
          items:
            items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          title: Week Per S
          type: array
      required:
      - mean_per_s
      - busiest_hour_per_s
      - busiest_window_per_s
      - peak_to_mean
      - running_mean
      - running_peak
      - waiting_mean
      - waiting_peak
      - read_from
      - queue_longest_s
      - week_per_s
      title: ClassLoad
      type: object
    ClassPlacement:
      properties:
        name:
          title: Name
          type: string
        class:
          title: Class
          type: string
        pool_now:
          anyOf:
          - type: string
          - type: 'null'
          title: Pool Now
        chosen:
          anyOf:
          - $ref: '#/components/schemas/RankedPlace'
          - type: 'null'
        weights_gb:
          anyOf:
          - type: number
          - type: 'null'
          title: Weights Gb
        peak_sessions:
          anyOf:
          - type: number
          - type: 'null'
          title: Peak Sessions
        person_waits:
          title: Person Waits
          type: boolean
        places:
          items:
            $ref: '#/components/schemas/RankedPlace'
          title: Places
          type: array
        trigger:
          anyOf:
          - $ref: '#/components/schemas/GpuTrigger'
          - type: 'null'
          default: null
      required:
      - name
      - class
      - pool_now
      - chosen
      - weights_gb
      - peak_sessions
      - person_waits
      - places
      title: ClassPlacement
      type: object
    ClassPlan:
      properties:
        name:
          title: Name
          type: string
        basis:
          anyOf:
          - type: string
          - type: 'null'
          title: Basis
        provisional:
          title: Provisional
          type: boolean
        history_days:
          title: History Days
          type: integer
        growth_per_month:
          anyOf:
          - type: number
          - type: 'null'
          title: Growth Per Month
        input_drift_per_month:
          anyOf:
          - type: number
          - type: 'null'
          title: Input Drift Per Month
        output_drift_per_month:
          anyOf:
          - type: number
          - type: 'null'
          title: Output Drift Per Month
        peak_rate:
          anyOf:
          - type: number
          - type: 'null'
          title: Peak Rate
        normal_peak_rate:
          anyOf:
          - type: number
          - type: 'null'
          title: Normal Peak Rate
        high_peak_rate:
          anyOf:
          - type: number
          - type: 'null'
          title: High Peak Rate
        warnings:
          items:
            type: string
          title: Warnings
          type: array
      required:
      - name
      - basis
      - provisional
      - history_days
      - growth_per_month
      - input_drift_per_month
      - output_drift_per_month
      - peak_rate
      - normal_peak_rate
      - high_peak_rate
      - warnings
      title: ClassPlan
      type: object
    ClassRecord:
      properties:
        name:
          title: Name
          type: string
        issued:
          title: Issued
          type: integer
        horizons:
          items:
            $ref: '#/components/schemas/HorizonScore'
          title: Horizons
          type: array
        months:
          items:
            $ref: '#/components/schemas/MonthScore'
          title: Months
          type: array
      required:
      - name
      - issued
      - horizons
      - months
      title: ClassRecord
      type: object
    ClassStanding:
      properties:
        class:
          title: Class
          type: string
        is_serving:
          title: Is Serving
          type: boolean
        standing:
          $ref: '#/components/schemas/Standing'
      required:
      - class
      - is_serving
      - standing
      title: ClassStanding
      type: object
    ClassSummary:
      properties:
        name:
          title: Name
          type: string
        arrived:
          anyOf:
          - type: number
          - type: 'null'
          title: Arrived
        rejected:
          anyOf:
          - type: number
          - type: 'null'
          title: Rejected
        failed:
          anyOf:
          - type: number
          - type: 'null'
          title: Failed
        completed:
          anyOf:
          - type: number
          - type: 'null'
          title: Completed
        in_target:
          $ref: '#/components/schemas/InTarget'
        input_tokens:
          anyOf:
          - type: number
          - type: 'null'
          title: Input Tokens
        output_tokens:
          anyOf:
          - type: number
          - type: 'null'
          title: Output Tokens
        coverage:
          title: Coverage
          type: number
        latency:
          additionalProperties:
            $ref: '#/components/schemas/Distribution'
          title: Latency
          type: object
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        targets:
          items:
            $ref: '#/components/schemas/TargetResult'
          title: Targets
          type: array
        origins:
          items:
            type: string
          title: Origins
          type: array
        notes:
          items:
            type: string
          title: Notes
          type: array
        cached_tokens:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Cached Tokens
        error_budget:
          anyOf:
          - $ref: '#/components/schemas/ErrorBudget'
          - type: 'null'
          default: null
        quality:
          items:
            $ref: '#/components/schemas/Standing'
          title: Quality
          type: array
        batch_days:
          items:
            $ref: '#/components/schemas/BatchDay'
          title: Batch Days
          type: array
        last_seen:
          anyOf:
          - format: date-time
            type: string
          - type: 'null'
          default: null
          title: Last Seen
      required:
      - name
      - arrived
      - rejected
      - failed
      - completed
      - in_target
      - input_tokens
      - output_tokens
      - coverage
      - latency
      - warnings
      title: ClassSummary
      type: object
    Commitment:
      properties:
        device:
          title: Device
          type: string
        region:
          title: Region
          type: string
        pools:
          items:
            type: string
          title: Pools
          type: array
        held:
          items:
            $ref: '#/components/schemas/HeldCommitment'
          title: Held
          type: array
        overflow:
          items:
            type: string
          title: Overflow
          type: array
        options:
          items:
            $ref: '#/components/schemas/TermOption'
          title: Options
          type: array
        needed:
          additionalProperties:
            items:
              type: integer
            type: array
          title: Needed
          type: object
        reason:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Reason
      required:
      - device
      - region
      - pools
      - held
      - overflow
      title: Commitment
      type: object
    Commitments:
      properties:
        as_of:
          format: date
          title: As Of
          type: string
        currency:
          title: Currency
          type: string
        groups:
          items:
            $ref: '#/components/schemas/Commitment'
          title: Groups
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        decisions:
          items:
            $ref: '#/components/schemas/PlanDecision'
          title: Decisions
          type: array
      required:
      - as_of
      - currency
      - groups
      - warnings
      title: Commitments
      type: object
    Comparison:
      properties:
        class:
          title: Class
          type: string
        currency:
          title: Currency
          type: string
        rate:
          anyOf:
          - type: number
          - type: 'null'
          title: Rate
        peak_rate:
          anyOf:
          - type: number
          - type: 'null'
          title: Peak Rate
        options:
          items:
            $ref: '#/components/schemas/Option'
          title: Options
          type: array
        breakevens:
          items:
            $ref: '#/components/schemas/Breakeven'
          title: Breakevens
          type: array
        assumptions:
          items:
            type: string
          title: Assumptions
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        forecast_month:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: Forecast Month
        forecast_rates:
          additionalProperties:
            type: number
          title: Forecast Rates
          type: object
        ownership:
          anyOf:
          - $ref: '#/components/schemas/Ownership'
          - type: 'null'
          default: null
        flips:
          items:
            $ref: '#/components/schemas/Flip'
          title: Flips
          type: array
        verified_flips:
          items:
            $ref: '#/components/schemas/Flip'
          title: Verified Flips
          type: array
        decisions:
          anyOf:
          - items:
              $ref: '#/components/schemas/PlanDecision'
            type: array
          - type: 'null'
          default: null
          title: Decisions
      required:
      - class
      - currency
      - rate
      - peak_rate
      - options
      - breakevens
      title: Comparison
      type: object
    CpuNeed:
      properties:
        cores_per_gpu:
          title: Cores Per Gpu
          type: number
        peak_rate:
          title: Peak Rate
          type: number
        replicas:
          title: Replicas
          type: integer
      required:
      - cores_per_gpu
      - peak_rate
      - replicas
      title: CpuNeed
      type: object
    Curve:
      properties:
        input_tokens:
          anyOf:
          - type: number
          - type: 'null'
          title: Input Tokens
        output_tokens:
          anyOf:
          - type: number
          - type: 'null'
          title: Output Tokens
        is_closed_loop:
          title: Is Closed Loop
          type: boolean
        points:
          items:
            $ref: '#/components/schemas/Judged'
          title: Points
          type: array
        last_stable:
          anyOf:
          - $ref: '#/components/schemas/Judged'
          - type: 'null'
        failure_mode:
          anyOf:
          - type: string
          - type: 'null'
          title: Failure Mode
        flags:
          items:
            $ref: '#/components/schemas/CurveFlag'
          title: Flags
          type: array
      required:
      - input_tokens
      - output_tokens
      - is_closed_loop
      - points
      - last_stable
      - failure_mode
      title: Curve
      type: object
    CurveFlag:
      properties:
        kind:
          title: Kind
          type: string
        text:
          title: Text
          type: string
      required:
      - kind
      - text
      title: CurveFlag
      type: object
    CurveOverlay:
      properties:
        input_tokens:
          anyOf:
          - type: number
          - type: 'null'
          title: Input Tokens
        output_tokens:
          anyOf:
          - type: number
          - type: 'null'
          title: Output Tokens
        targets:
          $ref: '#/components/schemas/Targets'
        profiles:
          items:
            $ref: '#/components/schemas/OverlaidProfile'
          title: Profiles
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
      required:
      - input_tokens
      - output_tokens
      - targets
      - profiles
      - warnings
      title: CurveOverlay
      type: object
    DateShift:
      properties:
        pool:
          title: Pool
          type: string
        without:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          title: Without
        order_by:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          title: Order By
        replicas_needed_without:
          anyOf:
          - type: integer
          - type: 'null'
          title: Replicas Needed Without
        replicas_needed:
          anyOf:
          - type: integer
          - type: 'null'
          title: Replicas Needed
        machines_kept:
          title: Machines Kept
          type: integer
      required:
      - pool
      - without
      - order_by
      - replicas_needed_without
      - replicas_needed
      - machines_kept
      title: DateShift
      type: object
    Deadline:
      description: A batch class's daily volume, and the local time by which it must
        be done.
      properties:
        units:
          title: Units
          type: integer
        by:
          format: time
          title: By
          type: string
      required:
      - units
      - by
      title: Deadline
      type: object
    DecisionBodyRequest:
      type: object
      description: A misspelt key must not pass for one that was left out.
      properties:
        version:
          type:
          - integer
          - 'null'
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
        status:
          type:
          - string
          - number
          - 'null'
          description: Accepting on other terms is recorded as changed.
        note:
          type:
          - string
          - number
          - 'null'
          description: Note
        title:
          type:
          - string
          - number
          - 'null'
        owner:
          type:
          - string
          - number
          - 'null'
        due_on:
          type:
          - string
          - number
          - 'null'
          description: For an order, the day on which it takes effect.
        goal:
          type:
          - string
          - number
          - 'null'
        choice:
          type:
          - string
          - number
          - 'null'
          description: leaner, recommended, safer or high case.
        machines:
          type:
          - integer
          - 'null'
          description: In place of a choice.
        replicas:
          type:
          - integer
          - 'null'
          description: To add, in place of either.
      required:
      - status
    Delivery:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        channel:
          type: string
        status:
          type: string
        event:
          type: string
          maxLength: 100
        address:
          type: string
          default: ''
          maxLength: 320
        subject:
          type: string
        body:
          type: string
        created_at:
          type: string
          format: date-time
        attempts:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        next_try_at:
          type: string
          format: date-time
        sent_at:
          type:
          - string
          - 'null'
          format: date-time
        error:
          type: string
      required:
      - body
      - channel
      - created_at
      - event
      - id
      - next_try_at
      - status
      - subject
    DeliveryBodyRequest:
      type: object
      description: A misspelt key must not pass for one that was left out.
      properties:
        replicas:
          type:
          - integer
          - 'null'
          description: All, if empty. The rest stay on order.
        machines:
          type:
          - integer
          - 'null'
          description: For an order that changes no pool. All, if empty.
        'on':
          type:
          - string
          - number
          - 'null'
          description: Today, if empty.
    DeviceFault:
      properties:
        device:
          title: Device
          type: string
        fault:
          title: Fault
          type: string
        first_seen:
          format: date-time
          title: First Seen
          type: string
        last_seen:
          format: date-time
          title: Last Seen
          type: string
      required:
      - device
      - fault
      - first_seen
      - last_seen
      title: DeviceFault
      type: object
    DeviceSizing:
      properties:
        device:
          title: Device
          type: string
        kind:
          title: Kind
          type: string
        memory_gb:
          title: Memory Gb
          type: number
        memory_bytes:
          title: Memory Bytes
          type: number
        fits:
          title: Fits
          type: boolean
        feasible:
          title: Feasible
          type: boolean
        reason:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Reason
        devices:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Devices
        devices_per_replica:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Devices Per Replica
        replicas:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Replicas
        sessions_per_replica:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Sessions Per Replica
        tokens_per_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Tokens Per S
        tokens_per_s_range:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - type: number
            type: array
          - type: 'null'
          default: null
          title: Tokens Per S Range
        first_token_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: First Token S
        prompt_tokens_per_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Prompt Tokens Per S
        notes:
          default: []
          items:
            type: string
          title: Notes
          type: array
      required:
      - device
      - kind
      - memory_gb
      - memory_bytes
      - fits
      - feasible
      title: DeviceSizing
      type: object
    Diagnosis:
      properties:
        class:
          title: Class
          type: string
        start:
          format: date-time
          title: Start
          type: string
        end:
          format: date-time
          title: End
          type: string
        window_s:
          title: Window S
          type: integer
        judged_s:
          title: Judged S
          type: integer
        missed_s:
          title: Missed S
          type: integer
        answer:
          title: Answer
          type: string
        signal_answer:
          title: Signal Answer
          type: string
        signals:
          items:
            $ref: '#/components/schemas/SignalRank'
          title: Signals
          type: array
        episodes:
          items:
            $ref: '#/components/schemas/MissEpisode'
          title: Episodes
          type: array
        findings:
          items:
            $ref: '#/components/schemas/CauseFinding'
          title: Findings
          type: array
        missing:
          items:
            type: string
          title: Missing
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        scale_on:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Scale On
      required:
      - class
      - start
      - end
      - window_s
      - judged_s
      - missed_s
      - answer
      - signal_answer
      - signals
      - episodes
      - findings
      - missing
      title: Diagnosis
      type: object
    Discovery:
      properties:
        source:
          title: Source
          type: string
        seen_at:
          anyOf:
          - format: date-time
            type: string
          - type: 'null'
          title: Seen At
        found:
          $ref: '#/components/schemas/Found'
      required:
      - source
      - seen_at
      - found
      title: Discovery
      type: object
    Distribution:
      properties:
        count:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Count
        mean:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Mean
        p50:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: P50
        p95:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: P95
        p99:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: P99
        bounds:
          additionalProperties:
            anyOf:
            - maxItems: 2
              minItems: 2
              prefixItems:
              - anyOf:
                - type: number
                - type: 'null'
              - anyOf:
                - type: number
                - type: 'null'
              type: array
            - type: 'null'
          title: Bounds
          type: object
      title: Distribution
      type: object
      required: []
    DraftBodyRequest:
      type: object
      description: A misspelt key must not pass for one that was left out.
      properties:
        month:
          type:
          - string
          - number
          - 'null'
          description: An existing draft is brought up to date. An approved review
            never changes.
      required:
      - month
    DriftCheck:
      properties:
        aspect:
          title: Aspect
          type: string
        planned:
          anyOf:
          - type: string
          - type: 'null'
          title: Planned
        observed:
          anyOf:
          - type: string
          - type: 'null'
          title: Observed
        drifted:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Drifted
      required:
      - aspect
      - planned
      - observed
      - drifted
      title: DriftCheck
      type: object
    Effect:
      description: Machines and spend are those of the normal case, in the first whole
        month after an order could arrive.
      properties:
        month:
          title: Month
          type: string
        machines:
          anyOf:
          - type: integer
          - type: 'null'
          title: Machines
        already_held:
          title: Already Held
          type: integer
        monthly_cost:
          anyOf:
          - type: string
          - type: 'null'
          title: Monthly Cost
        currency:
          title: Currency
          type: string
        order_by:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          title: Order By
        baseline_order_by:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          title: Baseline Order By
        days_late:
          title: Days Late
          type: integer
      required:
      - month
      - machines
      - already_held
      - monthly_cost
      - currency
      - order_by
      - baseline_order_by
      - days_late
      title: Effect
      type: object
    ErrorBudget:
      properties:
        allowed_share:
          title: Allowed Share
          type: number
        allowed:
          title: Allowed
          type: number
        spent:
          title: Spent
          type: number
        used_share:
          anyOf:
          - type: number
          - type: 'null'
          title: Used Share
      required:
      - allowed_share
      - allowed
      - spent
      - used_share
      title: ErrorBudget
      type: object
    Evidence:
      properties:
        month:
          format: date
          title: Month
          type: string
        as_of:
          format: date
          title: As Of
          type: string
        summary:
          $ref: '#/components/schemas/Summary'
        findings:
          items:
            $ref: '#/components/schemas/CauseFinding'
          title: Findings
          type: array
        plan:
          $ref: '#/components/schemas/Plan'
        forecast_scores:
          items:
            $ref: '#/components/schemas/MonthScore'
          title: Forecast Scores
          type: array
        fleet:
          $ref: '#/components/schemas/FleetState'
        sources:
          $ref: '#/components/schemas/SourceStatuses'
        stale_benchmarks:
          items:
            $ref: '#/components/schemas/StaleBenchmark'
          title: Stale Benchmarks
          type: array
        spend:
          $ref: '#/components/schemas/Spend'
        budget:
          $ref: '#/components/schemas/Budget'
        gpu_triggers:
          items:
            $ref: '#/components/schemas/GpuTrigger'
          title: Gpu Triggers
          type: array
      required:
      - month
      - as_of
      - summary
      - findings
      - plan
      - forecast_scores
      - fleet
      - sources
      - stale_benchmarks
      - spend
      - budget
      - gpu_triggers
      title: Evidence
      type: object
    ExchangeRate:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        id:
          type: integer
          readOnly: true
        currency:
          type: string
          description: Of the invoice, such as EUR.
          maxLength: 3
        rate:
          type: string
          format: decimal
          pattern: ^-?\d{0,8}(?:\.\d{0,8})?$
          description: What one unit of it is in the installation's currency.
        since:
          type: string
          format: date
          title: Applies from
          description: For invoices of this month and later.
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
      required:
      - currency
      - id
      - rate
      - since
    ExchangeRateRequest:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        currency:
          type: string
          minLength: 1
          description: Of the invoice, such as EUR.
          maxLength: 3
        rate:
          type: string
          format: decimal
          pattern: ^-?\d{0,8}(?:\.\d{0,8})?$
          description: What one unit of it is in the installation's currency.
        since:
          type: string
          format: date
          title: Applies from
          description: For invoices of this month and later.
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
      required:
      - currency
      - rate
      - since
    Exclusion:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        id:
          type: integer
          readOnly: true
        first_day:
          type: string
          format: date
        last_day:
          type: string
          format: date
        reason:
          type: string
          maxLength: 500
        class:
          type:
          - string
          - 'null'
          description: Every class if empty.
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
      required:
      - first_day
      - id
      - last_day
      - reason
    ExclusionRequest:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        first_day:
          type: string
          format: date
        last_day:
          type: string
          format: date
        reason:
          type: string
          minLength: 1
          maxLength: 500
        class:
          type:
          - string
          - 'null'
          minLength: 1
          description: Every class if empty.
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
      required:
      - first_day
      - last_day
      - reason
    FieldEnum:
      enum:
      - tag
      - resource
      - sku
      - description
      - service
      - sub_account
      type: string
      description: |-
        * `tag` - Tag
        * `resource` - Resource id or name
        * `sku` - SKU
        * `description` - Description contains
        * `service` - Service
        * `sub_account` - Sub-account
    FileResult:
      properties:
        file:
          title: File
          type: string
        kind:
          title: Kind
          type: string
        format:
          title: Format
          type: string
        id:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Id
        added:
          default: 0
          title: Added
          type: integer
        skipped:
          default: 0
          title: Skipped
          type: integer
        replaced:
          default: 0
          title: Replaced
          type: integer
        into:
          items:
            type: string
          title: Into
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
      required:
      - file
      - kind
      - format
      title: FileResult
      type: object
    FleetCase:
      properties:
        months:
          items:
            $ref: '#/components/schemas/FleetMonth'
          title: Months
          type: array
      required:
      - months
      title: FleetCase
      type: object
    FleetFindings:
      properties:
        start:
          format: date-time
          title: Start
          type: string
        end:
          format: date-time
          title: End
          type: string
        findings:
          items:
            $ref: '#/components/schemas/CauseFinding'
          title: Findings
          type: array
      required:
      - start
      - end
      - findings
      title: FleetFindings
      type: object
    FleetMonth:
      properties:
        month:
          title: Month
          type: string
        nodes_needed:
          anyOf:
          - type: integer
          - type: 'null'
          title: Nodes Needed
        monthly_cost:
          anyOf:
          - type: string
          - type: 'null'
          title: Monthly Cost
      required:
      - month
      - nodes_needed
      - monthly_cost
      title: FleetMonth
      type: object
    FleetState:
      properties:
        from:
          format: date-time
          title: From
          type: string
        to:
          format: date-time
          title: To
          type: string
        pools:
          items:
            $ref: '#/components/schemas/PoolState'
          title: Pools
          type: array
      required:
      - from
      - to
      - pools
      title: FleetState
      type: object
    Flip:
      properties:
        assumption:
          title: Assumption
          type: string
        now:
          title: Now
          type: number
        flips_at:
          title: Flips At
          type: number
        change:
          title: Change
          type: number
        cheapest_then:
          title: Cheapest Then
          type: string
      required:
      - assumption
      - now
      - flips_at
      - change
      - cheapest_then
      title: Flip
      type: object
    ForecastInputs:
      description: Rates are those of the busiest hour, before the burst ratio.
      properties:
        peaks_per_s:
          items:
            anyOf:
            - type: number
            - type: 'null'
          title: Peaks Per S
          type: array
        last_day:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          title: Last Day
        floor_per_s:
          title: Floor Per S
          type: number
        peak_to_mean:
          title: Peak To Mean
          type: number
        changes:
          items:
            $ref: '#/components/schemas/Change'
          title: Changes
          type: array
      required:
      - peaks_per_s
      - last_day
      - floor_per_s
      - peak_to_mean
      title: ForecastInputs
      type: object
    ForecastMonth:
      description: Peak rates include the burst ratio. Lengths are means, in tokens.
      properties:
        month:
          title: Month
          type: string
        low:
          title: Low
          type: number
        normal:
          title: Normal
          type: number
        high:
          title: High
          type: number
        mean_rate:
          title: Mean Rate
          type: number
        input_tokens:
          anyOf:
          - type: number
          - type: 'null'
          title: Input Tokens
        input_tokens_high:
          anyOf:
          - type: number
          - type: 'null'
          title: Input Tokens High
        output_tokens:
          anyOf:
          - type: number
          - type: 'null'
          title: Output Tokens
        output_tokens_high:
          anyOf:
          - type: number
          - type: 'null'
          title: Output Tokens High
      required:
      - month
      - low
      - normal
      - high
      - mean_rate
      - input_tokens
      - input_tokens_high
      - output_tokens
      - output_tokens_high
      title: ForecastMonth
      type: object
    Found:
      properties:
        runtimes:
          items:
            $ref: '#/components/schemas/FoundRuntime'
          title: Runtimes
          type: array
        exporters:
          items:
            type: string
          title: Exporters
          type: array
        labels:
          additionalProperties:
            items:
              type: string
            type: array
          title: Labels
          type: object
        classes:
          items:
            $ref: '#/components/schemas/ProposedClass'
          title: Classes
          type: array
      title: Found
      type: object
      required: []
    FoundRuntime:
      properties:
        title:
          title: Title
          type: string
        processes:
          title: Processes
          type: integer
        models:
          items:
            type: string
          title: Models
          type: array
        limits:
          title: Limits
          type: string
      required:
      - title
      - processes
      - models
      - limits
      title: FoundRuntime
      type: object
    GpuTrigger:
      properties:
        class:
          title: Class
          type: string
        cpu_offer:
          title: Cpu Offer
          type: string
        rate_now:
          anyOf:
          - type: number
          - type: 'null'
          title: Rate Now
        gpu_offer:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Gpu Offer
        rate:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Rate
        sessions:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Sessions
        reached:
          default: false
          title: Reached
          type: boolean
        normal_on:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: Normal On
        high_on:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: High On
        sentence:
          default: ''
          title: Sentence
          type: string
      required:
      - class
      - cpu_offer
      - rate_now
      title: GpuTrigger
      type: object
    GpuTriggers:
      properties:
        triggers:
          items:
            $ref: '#/components/schemas/GpuTrigger'
          title: Triggers
          type: array
      required:
      - triggers
      title: GpuTriggers
      type: object
    GroupTerms:
      description: How the terms on offer were weighed for the pools that share some
        hardware in a region.
      properties:
        hardware:
          title: Hardware
          type: string
        region:
          title: Region
          type: string
        pools:
          items:
            type: string
          title: Pools
          type: array
        held:
          items:
            $ref: '#/components/schemas/HeldCommitment'
          title: Held
          type: array
        overflow:
          items:
            type: string
          title: Overflow
          type: array
        options:
          items:
            $ref: '#/components/schemas/TermOption'
          title: Options
          type: array
        needed:
          additionalProperties:
            items:
              type: integer
            type: array
          title: Needed
          type: object
        reason:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Reason
      required:
      - hardware
      - region
      - pools
      - held
      - overflow
      title: GroupTerms
      type: object
    GrowthPart:
      properties:
        name:
          title: Name
          type: string
        share:
          anyOf:
          - type: number
          - type: 'null'
          title: Share
        replicas:
          anyOf:
          - type: number
          - type: 'null'
          title: Replicas
        monthly_cost:
          anyOf:
          - type: string
          - type: 'null'
          title: Monthly Cost
        is_avoidable:
          title: Is Avoidable
          type: boolean
      required:
      - name
      - share
      - replicas
      - monthly_cost
      - is_avoidable
      title: GrowthPart
      type: object
    GrowthSplit:
      properties:
        class:
          title: Class
          type: string
        earlier_start:
          format: date-time
          title: Earlier Start
          type: string
        earlier_end:
          format: date-time
          title: Earlier End
          type: string
        start:
          format: date-time
          title: Start
          type: string
        end:
          format: date-time
          title: End
          type: string
        before:
          $ref: '#/components/schemas/Usage'
        after:
          $ref: '#/components/schemas/Usage'
        currency:
          title: Currency
          type: string
        parts:
          items:
            $ref: '#/components/schemas/GrowthPart'
          title: Parts
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        assumptions:
          items:
            type: string
          title: Assumptions
          type: array
        change:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Change
        replicas_before:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Replicas Before
        replicas_after:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Replicas After
        avoidable_share:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Avoidable Share
        avoidable_monthly_cost:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Avoidable Monthly Cost
      required:
      - class
      - earlier_start
      - earlier_end
      - start
      - end
      - before
      - after
      - currency
      - parts
      - warnings
      - assumptions
      title: GrowthSplit
      type: object
    HeldCommitment:
      properties:
        offer:
          title: Offer
          type: string
        devices:
          title: Devices
          type: integer
        ends_on:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          title: Ends On
      required:
      - offer
      - devices
      - ends_on
      title: HeldCommitment
      type: object
    HorizonScore:
      properties:
        first_day:
          title: First Day
          type: integer
        last_day:
          title: Last Day
          type: integer
        days:
          title: Days
          type: integer
        error:
          title: Error
          type: number
        naive_error:
          anyOf:
          - type: number
          - type: 'null'
          title: Naive Error
        loss_ratio:
          anyOf:
          - type: number
          - type: 'null'
          title: Loss Ratio
        above_high:
          title: Above High
          type: integer
        below_low:
          title: Below Low
          type: integer
      required:
      - first_day
      - last_day
      - days
      - error
      - naive_error
      - loss_ratio
      - above_high
      - below_low
      title: HorizonScore
      type: object
    HoursEnum:
      enum:
      - machine
      - device
      - none
      type: string
      description: |-
        * `machine` - Machine hours
        * `device` - GPU hours
        * `none` - Neither: count only the cost
    Imported:
      properties:
        added:
          title: Added
          type: integer
        skipped:
          title: Skipped
          type: integer
        replaced:
          title: Replaced
          type: integer
        files:
          items:
            $ref: '#/components/schemas/FileResult'
          title: Files
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
      required:
      - added
      - skipped
      - replaced
      - files
      - warnings
      title: Imported
      type: object
    InTarget:
      properties:
        low:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Low
        estimate:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Estimate
        high:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: High
      title: InTarget
      type: object
      required: []
    Inspected:
      description: Each kind of file adds keys of its own. Several files are each
        under `files`.
      properties:
        file:
          title: File
          type: string
        kind:
          anyOf:
          - type: string
          - type: 'null'
          title: Kind
        format:
          title: Format
          type: string
        warnings:
          items:
            type: string
          title: Warnings
          type: array
      required:
      - file
      - kind
      - format
      - warnings
      title: Inspected
      type: object
    InvoiceRule:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        id:
          type: integer
          readOnly: true
        field:
          allOf:
          - $ref: '#/components/schemas/FieldEnum'
          title: Match by
        tag:
          type: string
          title: Tag name
          maxLength: 200
        value:
          type: string
          description: Case does not matter. End it with * to match the start.
          maxLength: 500
        hours:
          allOf:
          - $ref: '#/components/schemas/HoursEnum'
          title: Its hours are
        pool:
          type:
          - string
          - 'null'
        offer:
          type:
          - string
          - 'null'
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
      required:
      - id
      - value
    InvoiceRuleRequest:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        field:
          allOf:
          - $ref: '#/components/schemas/FieldEnum'
          title: Match by
        tag:
          type: string
          title: Tag name
          maxLength: 200
        value:
          type: string
          minLength: 1
          description: Case does not matter. End it with * to match the start.
          maxLength: 500
        hours:
          allOf:
          - $ref: '#/components/schemas/HoursEnum'
          title: Its hours are
        pool:
          type:
          - string
          - 'null'
          minLength: 1
        offer:
          type:
          - string
          - 'null'
          minLength: 1
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
      required:
      - value
    IssuedCases:
      properties:
        start:
          format: date
          title: Start
          type: string
        days:
          $ref: '#/components/schemas/CaseLines'
        months:
          $ref: '#/components/schemas/CaseLines'
        naive:
          anyOf:
          - $ref: '#/components/schemas/CaseLines'
          - type: 'null'
      required:
      - start
      - days
      - months
      - naive
      title: IssuedCases
      type: object
    IssuedForecast:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        id:
          type: integer
          readOnly: true
        issued_on:
          type: string
          format: date
        method:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        created_at:
          type: string
          format: date-time
          readOnly: true
        class:
          type: string
      required:
      - class
      - created_at
      - id
      - issued_on
      - method
    Job:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        title:
          type: string
          maxLength: 200
        status:
          $ref: '#/components/schemas/StatusEnum'
        progress:
          type: number
          format: double
        step:
          type: string
          maxLength: 200
        result:
          oneOf:
          - {}
          - type: 'null'
          description: What the route that started it answers when it does not need
            a job.
        error:
          type: string
        created_at:
          type: string
          format: date-time
          readOnly: true
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
      required:
      - created_at
      - id
      - title
    Judged:
      properties:
        point:
          $ref: '#/components/schemas/LoadPoint'
        rate:
          anyOf:
          - type: number
          - type: 'null'
          title: Rate
        fails:
          anyOf:
          - type: string
          - type: 'null'
          title: Fails
        unchecked:
          items:
            type: string
          title: Unchecked
          type: array
        excess:
          default: 0
          title: Excess
          type: number
      required:
      - point
      - rate
      - fails
      - unchecked
      title: Judged
      type: object
    KnownLimits:
      properties:
        likely:
          $ref: '#/components/schemas/Limits'
        tight:
          $ref: '#/components/schemas/Limits'
        loose:
          $ref: '#/components/schemas/Limits'
        sources:
          additionalProperties:
            type: string
          title: Sources
          type: object
        seen_sequences:
          title: Seen Sequences
          type: number
        seen_tokens:
          title: Seen Tokens
          type: number
      required:
      - likely
      - tight
      - loose
      - sources
      - seen_sequences
      - seen_tokens
      title: KnownLimits
      type: object
    LatencyRanges:
      description: Meant to hold nine times in ten.
      properties:
        mean:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - type: number
            type: array
          - type: 'null'
          default: null
          title: Mean
        p50:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - type: number
            type: array
          - type: 'null'
          default: null
          title: P50
        p95:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - type: number
            type: array
          - type: 'null'
          default: null
          title: P95
        p99:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - type: number
            type: array
          - type: 'null'
          default: null
          title: P99
      title: LatencyRanges
      type: object
      required: []
    LatencyTarget:
      properties:
        metric:
          title: Metric
          type: string
        statistic:
          title: Statistic
          type: string
        limit_s:
          title: Limit S
          type: number
      required:
      - metric
      - statistic
      - limit_s
      title: LatencyTarget
      type: object
    LeftOut:
      properties:
        pool:
          title: Pool
          type: string
        reason:
          title: Reason
          type: string
      required:
      - pool
      - reason
      title: LeftOut
      type: object
    LengthBand:
      properties:
        above:
          title: Above
          type: integer
        up_to:
          anyOf:
          - type: integer
          - type: 'null'
          title: Up To
        share:
          title: Share
          type: number
      required:
      - above
      - up_to
      - share
      title: LengthBand
      type: object
    Lengths:
      properties:
        tokens:
          $ref: '#/components/schemas/Distribution'
        bands:
          items:
            $ref: '#/components/schemas/LengthBand'
          title: Bands
          type: array
      required:
      - tokens
      - bands
      title: Lengths
      type: object
    Level:
      description: What one replica did at one load.
      properties:
        per_s:
          title: Per S
          type: number
        input_tokens:
          title: Input Tokens
          type: number
        output_tokens:
          title: Output Tokens
          type: number
        cached_share:
          title: Cached Share
          type: number
        requests:
          title: Requests
          type: number
        windows:
          title: Windows
          type: integer
        pace_s:
          anyOf:
          - type: number
          - type: 'null'
          title: Pace S
        kv_use:
          anyOf:
          - type: number
          - type: 'null'
          title: Kv Use
        latency_s:
          additionalProperties:
            type: number
          title: Latency S
          type: object
        bounds_s:
          additionalProperties:
            maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - anyOf:
              - type: number
              - type: 'null'
            type: array
          title: Bounds S
          type: object
      required:
      - per_s
      - input_tokens
      - output_tokens
      - cached_share
      - requests
      - windows
      - pace_s
      - kv_use
      title: Level
      type: object
    LikeForLike:
      properties:
        name:
          title: Name
          type: string
        before:
          title: Before
          type: number
        after:
          title: After
          type: number
        change:
          anyOf:
          - type: number
          - type: 'null'
          title: Change
        windows:
          title: Windows
          type: integer
      required:
      - name
      - before
      - after
      - change
      - windows
      title: LikeForLike
      type: object
    Limits:
      properties:
        max_batch:
          title: Max Batch
          type: integer
        token_budget:
          title: Token Budget
          type: integer
        kv_tokens:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Kv Tokens
      required:
      - max_batch
      - token_budget
      title: Limits
      type: object
    ListPrice:
      description: A machine to rent, a model's API, or a device's power. Machine
        prices are for the whole machine.
      properties:
        kind:
          title: Kind
          type: string
        name:
          title: Name
          type: string
        provider:
          default: ''
          title: Provider
          type: string
        region:
          default: ''
          title: Region
          type: string
        hardware:
          default: ''
          title: Hardware
          type: string
        gpus:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Gpus
        memory_gb:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Memory Gb
        device_memory_gb:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Device Memory Gb
        per_hour:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Per Hour
        spot_per_hour:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Spot Per Hour
        one_year_per_hour:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: One Year Per Hour
        three_years_per_hour:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Three Years Per Hour
        per_million_input:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Per Million Input
        per_million_cached:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Per Million Cached
        per_million_output:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Per Million Output
        watts:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Watts
        currency:
          default: ''
          title: Currency
          type: string
        priced_on:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: Priced On
        retires_on:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: Retires On
        source:
          default: ''
          title: Source
          type: string
      required:
      - kind
      - name
      title: ListPrice
      type: object
    ListPrices:
      properties:
        prices:
          items:
            $ref: '#/components/schemas/ListPrice'
          title: Prices
          type: array
      required:
      - prices
      title: ListPrices
      type: object
    ListedReview:
      properties:
        month:
          title: Month
          type: string
        status:
          title: Status
          type: string
        owner:
          anyOf:
          - type: string
          - type: 'null'
          title: Owner
        drafted_at:
          format: date-time
          title: Drafted At
          type: string
        approved_at:
          anyOf:
          - format: date-time
            type: string
          - type: 'null'
          title: Approved At
        next_decision_on:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          title: Next Decision On
        url:
          title: Url
          type: string
      required:
      - month
      - status
      - owner
      - drafted_at
      - approved_at
      - next_decision_on
      - url
      title: ListedReview
      type: object
    LoadPoint:
      description: None means that the file does not say. Points are stored as JSON,
        so a new field needs a default.
      properties:
        offered_rate:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Offered Rate
        offered_concurrency:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Offered Concurrency
        request_rate_achieved:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Request Rate Achieved
        completed:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Completed
        failed:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Failed
        mean_input_tokens:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Mean Input Tokens
        mean_output_tokens:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Mean Output Tokens
        output_tokens_per_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Output Tokens Per S
        duration_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Duration S
        arrivals:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Arrivals
        profile:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Profile
        latency_s:
          additionalProperties:
            type: number
          title: Latency S
          type: object
        details:
          additionalProperties: true
          title: Details
          type: object
        requests:
          additionalProperties:
            items:
              anyOf:
              - type: number
              - type: 'null'
            type: array
          title: Requests
          type: object
      title: LoadPoint
      type: object
      required: []
    Machines:
      description: 'Capacity comes in steps: a machine, or the several that one large
        replica spans.'
      properties:
        per_month:
          title: Per Month
          type: string
        holds_per_s:
          title: Holds Per S
          type: number
        reserve:
          title: Reserve
          type: integer
        step_machines:
          title: Step Machines
          type: integer
        most_machines:
          anyOf:
          - type: integer
          - type: 'null'
          title: Most Machines
        packing:
          $ref: '#/components/schemas/Packing'
        on_hand:
          default: 0
          title: On Hand
          type: integer
        sunk_per_month:
          default: '0.00'
          title: Sunk Per Month
          type: string
      required:
      - per_month
      - holds_per_s
      - reserve
      - step_machines
      - most_machines
      - packing
      title: Machines
      type: object
    MachinesPlanned:
      properties:
        offer:
          title: Offer
          type: string
        terms:
          $ref: '#/components/schemas/Terms'
        case:
          title: Case
          type: string
        machines:
          title: Machines
          type: number
      required:
      - offer
      - terms
      - case
      - machines
      title: MachinesPlanned
      type: object
    Metered:
      properties:
        per_request:
          title: Per Request
          type: string
        fee_per_month:
          default: '0.00'
          title: Fee Per Month
          type: string
      required:
      - per_request
      title: Metered
      type: object
    MissEpisode:
      properties:
        start:
          format: date-time
          title: Start
          type: string
        end:
          format: date-time
          title: End
          type: string
        cause:
          title: Cause
          type: string
        evidence:
          items:
            type: string
          title: Evidence
          type: array
        remedy:
          title: Remedy
          type: string
        replicas_help:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Replicas Help
        also:
          items:
            type: string
          title: Also
          type: array
        targets:
          items:
            type: string
          title: Targets
          type: array
        missed_s:
          title: Missed S
          type: integer
        late_requests:
          title: Late Requests
          type: integer
      required:
      - start
      - end
      - cause
      - evidence
      - remedy
      - replicas_help
      - also
      - targets
      - missed_s
      - late_requests
      title: MissEpisode
      type: object
    ModelReport:
      properties:
        profile:
          title: Profile
          type: string
        step_times:
          anyOf:
          - additionalProperties:
              type: number
            type: object
          - type: 'null'
          title: Step Times
        limits:
          anyOf:
          - $ref: '#/components/schemas/KnownLimits'
          - type: 'null'
        left_out:
          items:
            $ref: '#/components/schemas/CheckedPoint'
          title: Left Out
          type: array
        pools:
          items:
            $ref: '#/components/schemas/PoolRate'
          title: Pools
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        production:
          items:
            $ref: '#/components/schemas/Level'
          title: Production
          type: array
        slowdown:
          title: Slowdown
          type: number
      required:
      - profile
      - step_times
      - limits
      - left_out
      - pools
      - warnings
      - production
      - slowdown
      title: ModelReport
      type: object
    ModelShape:
      properties:
        name:
          title: Name
          type: string
        parameters_b:
          title: Parameters B
          type: number
        active_b:
          title: Active B
          type: number
        layers:
          title: Layers
          type: integer
        kv_values:
          title: Kv Values
          type: number
        window_layers:
          default: 0
          title: Window Layers
          type: integer
        window:
          default: 0
          title: Window
          type: integer
        precision:
          default: bf16
          title: Precision
          type: string
        window_values:
          default: 0
          title: Window Values
          type: number
        heads:
          default: 0
          title: Heads
          type: integer
        kv_heads:
          default: 8
          title: Kv Heads
          type: integer
        window_heads:
          default: 8
          title: Window Heads
          type: integer
        is_latent:
          default: false
          title: Is Latent
          type: boolean
        pair_operations:
          default: 0
          title: Pair Operations
          type: number
        chosen_tokens:
          default: 0
          title: Chosen Tokens
          type: integer
        index_values:
          default: 0
          title: Index Values
          type: number
        index_operations:
          default: 0
          title: Index Operations
          type: number
        state_layers:
          default: 0
          title: State Layers
          type: integer
        state_bytes:
          default: 0
          title: State Bytes
          type: number
        width:
          default: 0
          title: Width
          type: integer
        dense_layers:
          default: 0
          title: Dense Layers
          type: integer
        expert_layers:
          default: 0
          title: Expert Layers
          type: integer
        experts:
          default: 0
          title: Experts
          type: integer
        experts_per_token:
          default: 0
          title: Experts Per Token
          type: integer
        experts_b:
          default: 0
          title: Experts B
          type: number
        head_b:
          default: 0
          title: Head B
          type: number
        unread_b:
          default: 0
          title: Unread B
          type: number
        unsplit_b:
          default: 0
          title: Unsplit B
          type: number
        is_guessed:
          default: false
          title: Is Guessed
          type: boolean
      required:
      - name
      - parameters_b
      - active_b
      - layers
      - kv_values
      title: ModelShape
      type: object
    MonthScore:
      properties:
        class:
          title: Class
          type: string
        month:
          title: Month
          type: string
        issued_on:
          format: date
          title: Issued On
          type: string
        low:
          title: Low
          type: number
        normal:
          title: Normal
          type: number
        high:
          title: High
          type: number
        actual:
          anyOf:
          - type: number
          - type: 'null'
          title: Actual
        error:
          anyOf:
          - type: number
          - type: 'null'
          title: Error
        outcome:
          title: Outcome
          type: string
      required:
      - class
      - month
      - issued_on
      - low
      - normal
      - high
      - actual
      - error
      - outcome
      title: MonthScore
      type: object
    MonthlyReview:
      description: The JSON of a review. Its report and evidence are as they were
        drafted, so they lack keys that came later.
      properties:
        month:
          title: Month
          type: string
        status:
          title: Status
          type: string
        as_of:
          format: date
          title: As Of
          type: string
        currency:
          title: Currency
          type: string
        drafted_at:
          format: date-time
          title: Drafted At
          type: string
        owner:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Owner
        approved_by:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Approved By
        approved_at:
          anyOf:
          - format: date-time
            type: string
          - type: 'null'
          default: null
          title: Approved At
        decisions:
          items:
            $ref: '#/components/schemas/ReviewDecision'
          title: Decisions
          type: array
        triggers:
          items:
            $ref: '#/components/schemas/ReviewTrigger'
          title: Triggers
          type: array
        sections:
          items:
            $ref: '#/components/schemas/ReviewPart'
          title: Sections
          type: array
        actions:
          items:
            $ref: '#/components/schemas/ReviewAction'
          title: Actions
          type: array
        earlier_actions:
          items:
            $ref: '#/components/schemas/ReviewAction'
          title: Earlier Actions
          type: array
        next_decision:
          $ref: '#/components/schemas/NextDecision'
          default:
            'on': null
            owner: null
            evidence: ''
        version:
          default: 0
          title: Version
          type: integer
        still_needed:
          items:
            type: string
          title: Still Needed
          type: array
        addenda:
          items:
            $ref: '#/components/schemas/ReviewAddendum'
          title: Addenda
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        report:
          additionalProperties: true
          title: Report
          type: object
        evidence:
          anyOf:
          - $ref: '#/components/schemas/Evidence'
          - type: 'null'
          default: null
      required:
      - month
      - status
      - as_of
      - currency
      - drafted_at
      title: MonthlyReview
      type: object
    NewActionBodyRequest:
      type: object
      description: A misspelt key must not pass for one that was left out.
      properties:
        version:
          type:
          - integer
          - 'null'
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
        class:
          type:
          - string
          - number
          - 'null'
        metric:
          type:
          - string
          - number
          - 'null'
          description: What Loadline will watch.
        pool:
          type:
          - string
          - number
          - 'null'
        title:
          type:
          - string
          - number
          - 'null'
          description: What will be done
        owner:
          type:
          - string
          - number
          - 'null'
        due_on:
          type:
          - string
          - number
          - 'null'
        horizon:
          type:
          - string
          - number
          - 'null'
        metric_name:
          type:
          - string
          - number
          - 'null'
          description: For one outside Loadline.
        direction:
          type:
          - string
          - number
          - 'null'
          description: The result must be
        goal:
          type:
          - string
          - number
          - 'null'
          description: With its unit, such as 800ms, 99% or 12.
        baseline:
          type:
          - string
          - number
          - 'null'
          description: If empty, Loadline measures it.
        window_days:
          type:
          - integer
          - 'null'
          description: From the day after it is done. Whole weeks compare like with
            like.
        done_on:
          type:
          - string
          - number
          - 'null'
          description: Leave empty until the change is live.
        detail:
          type:
          - string
          - number
          - 'null'
          description: Detail
        review:
          type:
          - string
          - number
          - 'null'
          description: The month of the draft that agrees it.
      required:
      - due_on
      - goal
      - metric
      - owner
      - title
    NewTrialRequest:
      type: object
      properties:
        pool:
          type: string
          minLength: 1
        name:
          type: string
          maxLength: 200
        options:
          type: object
          additionalProperties: {}
          description: Those of GET /pools/{name}/whatif/.
      required:
      - pool
    NextDecision:
      properties:
        'on':
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: 'On'
        owner:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Owner
        evidence:
          default: ''
          title: Evidence
          type: string
      title: NextDecision
      type: object
      required: []
    OfferCost:
      properties:
        offer:
          title: Offer
          type: string
        pricing:
          title: Pricing
          type: string
        currency:
          title: Currency
          type: string
        lines:
          additionalProperties:
            type: string
          title: Lines
          type: object
        per_month:
          title: Per Month
          type: string
        per_device_hour:
          anyOf:
          - type: string
          - type: 'null'
          title: Per Device Hour
        per_million:
          additionalProperties:
            type: string
          title: Per Million
          type: object
        source:
          title: Source
          type: string
        priced_on:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          title: Priced On
        assumptions:
          items:
            type: string
          title: Assumptions
          type: array
        upfront:
          anyOf:
          - type: string
          - type: 'null'
          title: Upfront
        warnings:
          items:
            type: string
          title: Warnings
          type: array
      required:
      - offer
      - pricing
      - currency
      - lines
      - per_month
      - per_device_hour
      - per_million
      - source
      - priced_on
      - assumptions
      - upfront
      - warnings
      title: OfferCost
      type: object
    OfferPlan:
      properties:
        offer:
          title: Offer
          type: string
        nodes:
          title: Nodes
          type: integer
        normal:
          $ref: '#/components/schemas/FleetCase'
        high:
          $ref: '#/components/schemas/FleetCase'
        unsized_pools:
          items:
            type: string
          title: Unsized Pools
          type: array
      required:
      - offer
      - nodes
      - normal
      - high
      - unsized_pools
      title: OfferPlan
      type: object
    OpenDecision:
      properties:
        id:
          title: Id
          type: string
        decision:
          $ref: '#/components/schemas/PlanDecision'
        proposed_order:
          anyOf:
          - type: integer
          - type: 'null'
          title: Proposed Order
      required:
      - id
      - decision
      - proposed_order
      title: OpenDecision
      type: object
    OpenDecisions:
      properties:
        decisions:
          items:
            $ref: '#/components/schemas/OpenDecision'
          title: Decisions
          type: array
      required:
      - decisions
      title: OpenDecisions
      type: object
    Option:
      properties:
        offer:
          title: Offer
          type: string
        profile:
          anyOf:
          - type: string
          - type: 'null'
          title: Profile
        kind:
          title: Kind
          type: string
        feasible:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Feasible
        reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Reason
        replica_rate:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Replica Rate
        replicas:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Replicas
        nodes:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Nodes
        monthly_cost:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Monthly Cost
        basis:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Basis
        verified:
          default: true
          title: Verified
          type: boolean
        curve:
          anyOf:
          - $ref: '#/components/schemas/Machines'
          - $ref: '#/components/schemas/Metered'
          - type: 'null'
          default: null
          title: Curve
        label:
          default: ''
          title: Label
          type: string
        pricing:
          default: ''
          title: Pricing
          type: string
        lines:
          additionalProperties:
            type: string
          title: Lines
          type: object
        at_least:
          default: false
          title: At Least
          type: boolean
        request_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Request S
        upfront:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Upfront
      required:
      - offer
      - profile
      - kind
      - feasible
      - reason
      title: Option
      type: object
    OrderOutcome:
      description: What has become of a decision's order. It is read afresh, and never
        frozen.
      properties:
        decision:
          title: Decision
          type: integer
        order:
          title: Order
          type: integer
        title:
          title: Title
          type: string
        status:
          title: Status
          type: string
        'on':
          format: date
          title: 'On'
          type: string
        text:
          title: Text
          type: string
        url:
          title: Url
          type: string
      required:
      - decision
      - order
      - title
      - status
      - 'on'
      - text
      - url
      title: OrderOutcome
      type: object
    OrderOutcomes:
      properties:
        orders:
          items:
            $ref: '#/components/schemas/OrderOutcome'
          title: Orders
          type: array
      required:
      - orders
      title: OrderOutcomes
      type: object
    Outcome:
      description: The plans are those of a dry run.
      properties:
        created:
          items:
            type: string
          title: Created
          type: array
        updated:
          items:
            type: string
          title: Updated
          type: array
        unchanged:
          items:
            type: string
          title: Unchanged
          type: array
        removed:
          items:
            type: string
          title: Removed
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        changes:
          items:
            type: string
          title: Changes
          type: array
        dry_run:
          default: false
          title: Dry Run
          type: boolean
        plan_before:
          anyOf:
          - $ref: '#/components/schemas/PreviewedPlan'
          - type: 'null'
          default: null
        plan_after:
          anyOf:
          - $ref: '#/components/schemas/PreviewedPlan'
          - type: 'null'
          default: null
      title: Outcome
      type: object
    OverlaidProfile:
      properties:
        profile:
          title: Profile
          type: string
        hardware:
          title: Hardware
          type: string
        devices:
          title: Devices
          type: integer
        runtime:
          title: Runtime
          type: string
        precision:
          title: Precision
          type: string
        curve:
          anyOf:
          - $ref: '#/components/schemas/Curve'
          - type: 'null'
        rate_per_device:
          anyOf:
          - type: number
          - type: 'null'
          title: Rate Per Device
        scores:
          items:
            $ref: '#/components/schemas/Score'
          title: Scores
          type: array
        below_floor_of:
          items:
            type: string
          title: Below Floor Of
          type: array
      required:
      - profile
      - hardware
      - devices
      - runtime
      - precision
      - curve
      - rate_per_device
      - scores
      - below_floor_of
      title: OverlaidProfile
      type: object
    Overload:
      properties:
        start:
          format: date-time
          title: Start
          type: string
        end:
          format: date-time
          title: End
          type: string
        duration_s:
          title: Duration S
          type: integer
        kind:
          allOf:
          - $ref: '#/components/schemas/OverloadKindEnum'
          title: Kind
        class:
          anyOf:
          - type: string
          - type: 'null'
          title: Class
        rejected:
          anyOf:
          - type: number
          - type: 'null'
          title: Rejected
        queue_mean_s:
          anyOf:
          - type: number
          - type: 'null'
          title: Queue Mean S
        queue_longest_s:
          anyOf:
          - type: number
          - type: 'null'
          title: Queue Longest S
        waiting:
          anyOf:
          - type: number
          - type: 'null'
          title: Waiting
      required:
      - start
      - end
      - duration_s
      - kind
      - class
      - rejected
      - queue_mean_s
      - queue_longest_s
      - waiting
      title: Overload
      type: object
    OverloadKindEnum:
      enum:
      - short
      - sustained
      - one class
      type: string
    Overrun:
      properties:
        case:
          title: Case
          type: string
        month:
          title: Month
          type: string
        amount:
          title: Amount
          type: string
      required:
      - case
      - month
      - amount
      title: Overrun
      type: object
    Ownership:
      description: Cash is in the normal case, over the life of the owned machines.
      properties:
        own:
          anyOf:
          - $ref: '#/components/schemas/CashLine'
          - type: 'null'
        rent:
          anyOf:
          - $ref: '#/components/schemas/CashLine'
          - type: 'null'
        api:
          anyOf:
          - $ref: '#/components/schemas/CashLine'
          - type: 'null'
        utilisation_to_own:
          anyOf:
          - type: number
          - type: 'null'
          title: Utilisation To Own
        rented_by_the_hour:
          anyOf:
          - type: string
          - type: 'null'
          title: Rented By The Hour
        api_spend_to_self_host:
          anyOf:
          - type: string
          - type: 'null'
          title: Api Spend To Self Host
        self_hosted:
          anyOf:
          - type: string
          - type: 'null'
          title: Self Hosted
      required:
      - own
      - rent
      - api
      - utilisation_to_own
      - rented_by_the_hour
      - api_spend_to_self_host
      - self_hosted
      title: Ownership
      type: object
    Packing:
      description: How a pool's replicas lie on machines, and how many of them it
        sets aside.
      properties:
        per_machine:
          title: Per Machine
          type: number
        small_reserve:
          title: Small Reserve
          type: integer
        reserve:
          title: Reserve
          type: integer
      required:
      - per_machine
      - small_reserve
      - reserve
      title: Packing
      type: object
    PaginatedAssumptionList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type:
          - string
          - 'null'
          format: uri
        previous:
          type:
          - string
          - 'null'
          format: uri
        results:
          type: array
          items:
            $ref: '#/components/schemas/Assumption'
    PaginatedDeliveryList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type:
          - string
          - 'null'
          format: uri
        previous:
          type:
          - string
          - 'null'
          format: uri
        results:
          type: array
          items:
            $ref: '#/components/schemas/Delivery'
    PaginatedExchangeRateList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type:
          - string
          - 'null'
          format: uri
        previous:
          type:
          - string
          - 'null'
          format: uri
        results:
          type: array
          items:
            $ref: '#/components/schemas/ExchangeRate'
    PaginatedExclusionList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type:
          - string
          - 'null'
          format: uri
        previous:
          type:
          - string
          - 'null'
          format: uri
        results:
          type: array
          items:
            $ref: '#/components/schemas/Exclusion'
    PaginatedInvoiceRuleList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type:
          - string
          - 'null'
          format: uri
        previous:
          type:
          - string
          - 'null'
          format: uri
        results:
          type: array
          items:
            $ref: '#/components/schemas/InvoiceRule'
    PaginatedIssuedForecastList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type:
          - string
          - 'null'
          format: uri
        previous:
          type:
          - string
          - 'null'
          format: uri
        results:
          type: array
          items:
            $ref: '#/components/schemas/IssuedForecast'
    PaginatedListedReviewList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type:
          - string
          - 'null'
          format: uri
        previous:
          type:
          - string
          - 'null'
          format: uri
        results:
          type: array
          items:
            $ref: '#/components/schemas/ListedReview'
    PaginatedReviewActionList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type:
          - string
          - 'null'
          format: uri
        previous:
          type:
          - string
          - 'null'
          format: uri
        results:
          type: array
          items:
            $ref: '#/components/schemas/ReviewAction'
    PaginatedReviewChangeList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type:
          - string
          - 'null'
          format: uri
        previous:
          type:
          - string
          - 'null'
          format: uri
        results:
          type: array
          items:
            $ref: '#/components/schemas/ReviewChange'
    PaginatedReviewTriggerList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type:
          - string
          - 'null'
          format: uri
        previous:
          type:
          - string
          - 'null'
          format: uri
        results:
          type: array
          items:
            $ref: '#/components/schemas/ReviewTrigger'
    PaginatedScenarioList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type:
          - string
          - 'null'
          format: uri
        previous:
          type:
          - string
          - 'null'
          format: uri
        results:
          type: array
          items:
            $ref: '#/components/schemas/Scenario'
    PaginatedSiteList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type:
          - string
          - 'null'
          format: uri
        previous:
          type:
          - string
          - 'null'
          format: uri
        results:
          type: array
          items:
            $ref: '#/components/schemas/Site'
    PaginatedSupplyChangeList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type:
          - string
          - 'null'
          format: uri
        previous:
          type:
          - string
          - 'null'
          format: uri
        results:
          type: array
          items:
            $ref: '#/components/schemas/SupplyChange'
    PaginatedTrainingGoalList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type:
          - string
          - 'null'
          format: uri
        previous:
          type:
          - string
          - 'null'
          format: uri
        results:
          type: array
          items:
            $ref: '#/components/schemas/TrainingGoal'
    PaginatedTrialList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type:
          - string
          - 'null'
          format: uri
        previous:
          type:
          - string
          - 'null'
          format: uri
        results:
          type: array
          items:
            $ref: '#/components/schemas/Trial'
    PaginatedTriggerRuleList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type:
          - string
          - 'null'
          format: uri
        previous:
          type:
          - string
          - 'null'
          format: uri
        results:
          type: array
          items:
            $ref: '#/components/schemas/TriggerRule'
    PaginatedUploadList:
      type: object
      required:
      - count
      - results
      properties:
        count:
          type: integer
          example: 123
        next:
          type:
          - string
          - 'null'
          format: uri
        previous:
          type:
          - string
          - 'null'
          format: uri
        results:
          type: array
          items:
            $ref: '#/components/schemas/Upload'
    PastYear:
      properties:
        as_of:
          format: date
          title: As Of
          type: string
        ways:
          items:
            $ref: '#/components/schemas/WayTaken'
          title: Ways
          type: array
        pools:
          items:
            $ref: '#/components/schemas/PoolYear'
          title: Pools
          type: array
        left_out:
          items:
            $ref: '#/components/schemas/LeftOut'
          title: Left Out
          type: array
      required:
      - as_of
      - ways
      - pools
      - left_out
      title: PastYear
      type: object
    PatchedActionBodyRequest:
      type: object
      description: A misspelt key must not pass for one that was left out.
      properties:
        version:
          type:
          - integer
          - 'null'
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
        class:
          type:
          - string
          - number
          - 'null'
        metric:
          type:
          - string
          - number
          - 'null'
          description: What Loadline will watch.
        pool:
          type:
          - string
          - number
          - 'null'
        title:
          type:
          - string
          - number
          - 'null'
          description: What will be done
        owner:
          type:
          - string
          - number
          - 'null'
        due_on:
          type:
          - string
          - number
          - 'null'
        horizon:
          type:
          - string
          - number
          - 'null'
        metric_name:
          type:
          - string
          - number
          - 'null'
          description: For one outside Loadline.
        direction:
          type:
          - string
          - number
          - 'null'
          description: The result must be
        goal:
          type:
          - string
          - number
          - 'null'
          description: With its unit, such as 800ms, 99% or 12.
        baseline:
          type:
          - string
          - number
          - 'null'
          description: If empty, Loadline measures it.
        window_days:
          type:
          - integer
          - 'null'
          description: From the day after it is done. Whole weeks compare like with
            like.
        done_on:
          type:
          - string
          - number
          - 'null'
          description: Leave empty until the change is live.
        result:
          type:
          - string
          - number
          - 'null'
          description: Only for a metric outside Loadline.
        dropped:
          type:
          - boolean
          - 'null'
          description: 'Dropped: it will not be done'
        detail:
          type:
          - string
          - number
          - 'null'
          description: Detail
    PatchedAssumptionRequest:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        kind:
          $ref: '#/components/schemas/AssumptionKindEnum'
        starts_on:
          type: string
          format: date
        ends_on:
          type:
          - string
          - 'null'
          format: date
        normal:
          type: number
          format: double
          description: A share; a share a month for growth; requests a day for a launch.
        high:
          type: number
          format: double
          description: The same in the high case.
        yearly:
          type: boolean
          title: Comes back every year
        owner:
          type: string
          minLength: 1
          description: Who answers for it.
          maxLength: 100
        reason:
          type: string
          minLength: 1
          maxLength: 500
        scenario:
          type: string
          minLength: 1
          description: The plan of record if left out.
        to_pool:
          type:
          - string
          - 'null'
          minLength: 1
        class:
          type: string
          minLength: 1
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
    PatchedExchangeRateRequest:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        currency:
          type: string
          minLength: 1
          description: Of the invoice, such as EUR.
          maxLength: 3
        rate:
          type: string
          format: decimal
          pattern: ^-?\d{0,8}(?:\.\d{0,8})?$
          description: What one unit of it is in the installation's currency.
        since:
          type: string
          format: date
          title: Applies from
          description: For invoices of this month and later.
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
    PatchedExclusionRequest:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        first_day:
          type: string
          format: date
        last_day:
          type: string
          format: date
        reason:
          type: string
          minLength: 1
          maxLength: 500
        class:
          type:
          - string
          - 'null'
          minLength: 1
          description: Every class if empty.
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
    PatchedInvoiceRuleRequest:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        field:
          allOf:
          - $ref: '#/components/schemas/FieldEnum'
          title: Match by
        tag:
          type: string
          title: Tag name
          maxLength: 200
        value:
          type: string
          minLength: 1
          description: Case does not matter. End it with * to match the start.
          maxLength: 500
        hours:
          allOf:
          - $ref: '#/components/schemas/HoursEnum'
          title: Its hours are
        pool:
          type:
          - string
          - 'null'
          minLength: 1
        offer:
          type:
          - string
          - 'null'
          minLength: 1
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
    PatchedOwnerBodyRequest:
      type: object
      description: A misspelt key must not pass for one that was left out.
      properties:
        version:
          type:
          - integer
          - 'null'
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
        owner:
          type:
          - string
          - number
          - 'null'
    PatchedReviewBodyRequest:
      type: object
      description: A misspelt key must not pass for one that was left out.
      properties:
        version:
          type:
          - integer
          - 'null'
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
        next_on:
          type:
          - string
          - number
          - 'null'
          description: Date
        next_owner:
          type:
          - string
          - number
          - 'null'
          description: Owner
        owner:
          type:
          - string
          - number
          - 'null'
          description: Chair of this review
        next_evidence:
          type:
          - string
          - number
          - 'null'
          description: Evidence that it needs
    PatchedRuleBodyRequest:
      type: object
      description: A misspelt key must not pass for one that was left out.
      properties:
        version:
          type:
          - integer
          - 'null'
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
        class:
          type:
          - string
          - number
          - 'null'
        metric:
          type:
          - string
          - number
          - 'null'
        pool:
          type:
          - string
          - number
          - 'null'
        name:
          type:
          - string
          - number
          - 'null'
        owner:
          type:
          - string
          - number
          - 'null'
        side:
          type:
          - string
          - number
          - 'null'
          description: Fires when it is
        threshold:
          type:
          - string
          - number
          - 'null'
          description: With its unit, such as 800ms, 99% or 12.
        window_days:
          type:
          - integer
          - 'null'
          description: Over the last (days)
        paused:
          type:
          - boolean
          - 'null'
    PatchedScenarioRequest:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        notes:
          type: string
          maxLength: 500
        archived:
          type: boolean
          description: Leaves it out of plans and lists, and keeps its history.
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
    PatchedSettingsBodyRequest:
      type: object
      description: A misspelt key must not pass for one that was left out.
      properties:
        version:
          type:
          - integer
          - 'null'
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
        day:
          type:
          - integer
          - 'null'
          description: Last month's review is drafted on this day. A shorter month
            uses its last.
        hour:
          type:
          - integer
          - 'null'
          description: 0 to 23. Triggers are checked daily at it too.
        timezone:
          type:
          - string
          - number
          - 'null'
          description: If empty, the installation's.
        owner:
          type:
          - string
          - number
          - 'null'
          description: Owns whatever has no other owner.
        service_owner:
          type:
          - string
          - number
          - 'null'
        infrastructure_owner:
          type:
          - string
          - number
          - 'null'
        finance_owner:
          type:
          - string
          - number
          - 'null'
        recipients:
          type:
          - string
          - number
          - 'null'
          description: E-mail addresses that get each approved report, one a line.
    PatchedSiteRequest:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        name:
          type: string
          minLength: 1
          description: Pools and owned machines whose region has this name are at
            the site.
          maxLength: 100
        count:
          type: integer
          maximum: 100000
          minimum: 1
          title: Sites like it
          description: Demand is split evenly between them.
        max_watts:
          type:
          - integer
          - 'null'
          maximum: 100000000
          minimum: 1
          title: Power limit (W)
          description: For new machines at one site.
        no_gpu:
          type: boolean
        data_stays:
          type: boolean
          title: Data may not leave
        escalated_share:
          type: number
          format: double
          maximum: 0.99
          minimum: 0
          title: Share escalated to the centre
          description: 0.1 is 10% of requests.
        classes:
          type: array
          items:
            type: string
            minLength: 1
          description: Those that run there.
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
    PatchedSupplyChangeRequest:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        status:
          type: string
          minLength: 1
          description: approved or ordered. Also proposed, done or cancelled.
        replicas:
          type: integer
          maximum: 1000000
          minimum: -1000000
          description: Below 0 for replicas that retire.
        'on':
          type: string
          format: date
          title: Day
          description: When they serve traffic, or stop.
        machines:
          type: integer
          maximum: 1000000
          minimum: 0
          description: Bought or committed to under that offer.
        region:
          type: string
          description: Of those machines, if no pool or offer says.
          maxLength: 100
        note:
          type: string
          maxLength: 500
        pool:
          type:
          - string
          - 'null'
          minLength: 1
          description: Empty if no pool changes size.
        offer:
          type:
          - string
          - 'null'
          minLength: 1
          description: How it is paid for, if not as the pool is. With an API, the
            pool's classes go to it.
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
    PatchedTrainingGoalRequest:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        score:
          type: string
          minLength: 1
          title: Score to reach
          description: Such as gsm8k 0.80 for release 7.
          maxLength: 200
        samples:
          type: integer
          maximum: 1000000000000000000
          minimum: 1
          format: int64
          description: How many it takes to reach that score.
        started_on:
          type:
          - string
          - 'null'
          format: date
          title: Counted from
          description: The class's samples since this day count as done.
        class:
          type: string
          minLength: 1
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
    Placement:
      properties:
        as_of:
          format: date
          title: As Of
          type: string
        currency:
          title: Currency
          type: string
        classes:
          items:
            $ref: '#/components/schemas/ClassPlacement'
          title: Classes
          type: array
        capacity:
          items:
            $ref: '#/components/schemas/PromisedCapacity'
          title: Capacity
          type: array
        added_cost:
          title: Added Cost
          type: string
        releases:
          items:
            $ref: '#/components/schemas/PoolRelease'
          title: Releases
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        decisions:
          items:
            $ref: '#/components/schemas/PlanDecision'
          title: Decisions
          type: array
      required:
      - as_of
      - currency
      - classes
      - capacity
      - added_cost
      - releases
      - warnings
      title: Placement
      type: object
    Plan:
      properties:
        as_of:
          format: date
          title: As Of
          type: string
        currency:
          title: Currency
          type: string
        pools:
          items:
            $ref: '#/components/schemas/PoolPlan'
          title: Pools
          type: array
        fleet:
          items:
            $ref: '#/components/schemas/OfferPlan'
          title: Fleet
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        scenario:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Scenario
        growth_plan:
          items:
            type: string
          title: Growth Plan
          type: array
        classes:
          items:
            $ref: '#/components/schemas/ClassPlan'
          title: Classes
          type: array
        decisions:
          items:
            $ref: '#/components/schemas/PlanDecision'
          title: Decisions
          type: array
        spend:
          items:
            $ref: '#/components/schemas/SpendMonth'
          title: Spend
          type: array
        choices:
          items:
            $ref: '#/components/schemas/SafetyChoice'
          title: Choices
          type: array
        terms:
          items:
            $ref: '#/components/schemas/GroupTerms'
          title: Terms
          type: array
        caveats:
          items:
            $ref: '#/components/schemas/Caveat'
          title: Caveats
          type: array
      required:
      - as_of
      - currency
      - pools
      - fleet
      - warnings
      title: Plan
      type: object
    PlanDecision:
      properties:
        kind:
          title: Kind
          type: string
        offer:
          anyOf:
          - type: string
          - type: 'null'
          title: Offer
        machines:
          title: Machines
          type: integer
        pools:
          items:
            type: string
          title: Pools
          type: array
        by:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          title: By
        monthly_cost:
          anyOf:
          - type: string
          - type: 'null'
          title: Monthly Cost
        upfront:
          anyOf:
          - type: string
          - type: 'null'
          title: Upfront
        saving:
          anyOf:
          - type: string
          - type: 'null'
          title: Saving
        title:
          title: Title
          type: string
        reason:
          title: Reason
          type: string
        starts_on:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: Starts On
        lead_days:
          default: 0
          title: Lead Days
          type: integer
        term_months:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Term Months
        replicas:
          default: 0
          title: Replicas
          type: integer
        donor:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Donor
        donor_replicas:
          default: 0
          title: Donor Replicas
          type: integer
        takes_classes:
          default: false
          title: Takes Classes
          type: boolean
        choices:
          items:
            $ref: '#/components/schemas/SafetyChoice'
          title: Choices
          type: array
        stress:
          items:
            $ref: '#/components/schemas/StressResult'
          title: Stress
          type: array
        stops_paying_below:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Stops Paying Below
        moved:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Moved
        place:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Place
        needed_to:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Needed To
        machines_lacking:
          default: 0
          title: Machines Lacking
          type: integer
      required:
      - kind
      - offer
      - machines
      - pools
      - by
      - monthly_cost
      - upfront
      - saving
      - title
      - reason
      title: PlanDecision
      type: object
    PlannedSupply:
      properties:
        'on':
          format: date
          title: 'On'
          type: string
        replicas:
          title: Replicas
          type: integer
        status:
          title: Status
          type: string
        note:
          title: Note
          type: string
        is_overdue:
          title: Is Overdue
          type: boolean
      required:
      - 'on'
      - replicas
      - status
      - note
      - is_overdue
      title: PlannedSupply
      type: object
    PoolCase:
      properties:
        passes_firm_on:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          title: Passes Firm On
        fails_on:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          title: Fails On
        months:
          items:
            $ref: '#/components/schemas/PoolMonth'
          title: Months
          type: array
      required:
      - passes_firm_on
      - fails_on
      - months
      title: PoolCase
      type: object
    PoolCheck:
      properties:
        pool:
          title: Pool
          type: string
        days:
          items:
            $ref: '#/components/schemas/CheckedDay'
          title: Days
          type: array
        errors:
          additionalProperties:
            type: number
          title: Errors
          type: object
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        hours:
          items:
            $ref: '#/components/schemas/ProductionHour'
          title: Hours
          type: array
        input_tokens:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Input Tokens
        output_tokens:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Output Tokens
      required:
      - pool
      - days
      - errors
      - warnings
      title: PoolCheck
      type: object
    PoolMonth:
      properties:
        month:
          title: Month
          type: string
        peak_rate:
          anyOf:
          - type: number
          - type: 'null'
          title: Peak Rate
        replicas_needed:
          anyOf:
          - type: integer
          - type: 'null'
          title: Replicas Needed
        replicas_range:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: integer
            - type: integer
            type: array
          - type: 'null'
          default: null
          title: Replicas Range
        machines_needed:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Machines Needed
        replicas_held:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Replicas Held
        request_rate:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Request Rate
      required:
      - month
      - peak_rate
      - replicas_needed
      title: PoolMonth
      type: object
    PoolOutcome:
      properties:
        name:
          title: Name
          type: string
        is_sized:
          title: Is Sized
          type: boolean
        order_by:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          title: Order By
        replicas_needed:
          anyOf:
          - type: integer
          - type: 'null'
          title: Replicas Needed
        machines_released:
          title: Machines Released
          type: integer
      required:
      - name
      - is_sized
      - order_by
      - replicas_needed
      - machines_released
      title: PoolOutcome
      type: object
    PoolPlan:
      properties:
        name:
          title: Name
          type: string
        classes:
          items:
            type: string
          title: Classes
          type: array
        offer:
          anyOf:
          - type: string
          - type: 'null'
          title: Offer
        lead_days:
          title: Lead Days
          type: integer
        replicas:
          title: Replicas
          type: integer
        reserve:
          title: Reserve
          type: integer
        replica_rate:
          anyOf:
          - type: number
          - type: 'null'
          title: Replica Rate
        replica_rate_range:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - type: number
            type: array
          - type: 'null'
          title: Replica Rate Range
        at_least:
          title: At Least
          type: boolean
        basis:
          anyOf:
          - type: string
          - type: 'null'
          title: Basis
        limit_rate:
          anyOf:
          - type: number
          - type: 'null'
          title: Limit Rate
        firm_rate:
          anyOf:
          - type: number
          - type: 'null'
          title: Firm Rate
        limited_by:
          anyOf:
          - type: string
          - type: 'null'
          title: Limited By
        burst_ratio:
          anyOf:
          - type: number
          - type: 'null'
          title: Burst Ratio
        provisional:
          title: Provisional
          type: boolean
        order_by:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          title: Order By
        normal:
          $ref: '#/components/schemas/PoolCase'
        high:
          $ref: '#/components/schemas/PoolCase'
        weekly:
          $ref: '#/components/schemas/WeeklyPeaks'
        assumptions:
          items:
            type: string
          title: Assumptions
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        order_by_range:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - anyOf:
              - format: date
                type: string
              - type: 'null'
            - anyOf:
              - format: date
                type: string
              - type: 'null'
            type: array
          - type: 'null'
          default: null
          title: Order By Range
        days_late:
          default: 0
          title: Days Late
          type: integer
        risk_margin:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Risk Margin
        chance_short:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Chance Short
        supply:
          items:
            $ref: '#/components/schemas/PlannedSupply'
          title: Supply
          type: array
        purchases:
          items:
            $ref: '#/components/schemas/Purchase'
          title: Purchases
          type: array
        releases:
          items:
            $ref: '#/components/schemas/Release'
          title: Releases
          type: array
        bridges:
          items:
            type: string
          title: Bridges
          type: array
        batch:
          items:
            $ref: '#/components/schemas/BatchPlan'
          title: Batch
          type: array
        replicas_mean:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Replicas Mean
        choices:
          items:
            $ref: '#/components/schemas/SafetyChoice'
          title: Choices
          type: array
        shortage:
          anyOf:
          - $ref: '#/components/schemas/Shortage'
          - type: 'null'
          default: null
        resizes:
          items:
            $ref: '#/components/schemas/Resize'
          title: Resizes
          type: array
      required:
      - name
      - classes
      - offer
      - lead_days
      - replicas
      - reserve
      - replica_rate
      - replica_rate_range
      - at_least
      - basis
      - limit_rate
      - firm_rate
      - limited_by
      - burst_ratio
      - provisional
      - order_by
      - normal
      - high
      - weekly
      - assumptions
      - warnings
      title: PoolPlan
      type: object
    PoolRate:
      properties:
        pool:
          title: Pool
          type: string
        rate:
          $ref: '#/components/schemas/ReplicaRate'
      required:
      - pool
      - rate
      title: PoolRate
      type: object
    PoolRelease:
      description: A rented pool whose work the plan moves.
      properties:
        pool:
          title: Pool
          type: string
        class:
          title: Class
          type: string
        to:
          title: To
          type: string
        saving:
          title: Saving
          type: string
      required:
      - pool
      - class
      - to
      - saving
      title: PoolRelease
      type: object
    PoolSpend:
      properties:
        name:
          title: Name
          type: string
        total:
          anyOf:
          - type: string
          - type: 'null'
          title: Total
        basis:
          anyOf:
          - type: string
          - type: 'null'
          title: Basis
        split:
          $ref: '#/components/schemas/SpendSplit'
      required:
      - name
      - total
      - basis
      title: PoolSpend
      type: object
    PoolState:
      properties:
        name:
          title: Name
          type: string
        seen_at:
          anyOf:
          - format: date-time
            type: string
          - type: 'null'
          title: Seen At
        checks:
          items:
            $ref: '#/components/schemas/DriftCheck'
          title: Checks
          type: array
        drift:
          items:
            type: string
          title: Drift
          type: array
        faults:
          items:
            $ref: '#/components/schemas/DeviceFault'
          title: Faults
          type: array
        unhealthy:
          items:
            type: string
          title: Unhealthy
          type: array
        is_health_known:
          default: false
          title: Is Health Known
          type: boolean
      required:
      - name
      - seen_at
      - checks
      - drift
      - faults
      - unhealthy
      title: PoolState
      type: object
    PoolSummary:
      properties:
        name:
          title: Name
          type: string
        replicas_mean:
          anyOf:
          - type: number
          - type: 'null'
          title: Replicas Mean
        running_mean:
          anyOf:
          - type: number
          - type: 'null'
          title: Running Mean
        waiting_mean:
          anyOf:
          - type: number
          - type: 'null'
          title: Waiting Mean
        kv_use_mean:
          anyOf:
          - type: number
          - type: 'null'
          title: Kv Use Mean
        gpu_watts_mean:
          anyOf:
          - type: number
          - type: 'null'
          title: Gpu Watts Mean
        warnings:
          items:
            type: string
          title: Warnings
          type: array
      required:
      - name
      - replicas_mean
      - running_mean
      - waiting_mean
      - kv_use_mean
      - gpu_watts_mean
      title: PoolSummary
      type: object
    PoolTargets:
      properties:
        name:
          title: Name
          type: string
        steps:
          items:
            $ref: '#/components/schemas/TargetStep'
          title: Steps
          type: array
      required:
      - name
      - steps
      title: PoolTargets
      type: object
    PoolYear:
      properties:
        pool:
          title: Pool
          type: string
        first_day:
          format: date
          title: First Day
          type: string
        days:
          title: Days
          type: integer
        lead_days:
          title: Lead Days
          type: integer
        shortfall_multiple:
          title: Shortfall Multiple
          type: number
        rule_of_thumb:
          title: Rule Of Thumb
          type: string
        is_size_dated:
          title: Is Size Dated
          type: boolean
        needed:
          items:
            anyOf:
            - type: number
            - type: 'null'
          title: Needed
          type: array
        ways:
          items:
            $ref: '#/components/schemas/WayTaken'
          title: Ways
          type: array
        cover:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Cover
      required:
      - pool
      - first_day
      - days
      - lead_days
      - shortfall_multiple
      - rule_of_thumb
      - is_size_dated
      - needed
      - ways
      title: PoolYear
      type: object
    PredictedLatency:
      properties:
        mean:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Mean
        p50:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: P50
        p95:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: P95
        p99:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: P99
        range:
          $ref: '#/components/schemas/LatencyRanges'
          default:
            mean: null
            p50: null
            p95: null
            p99: null
      title: PredictedLatency
      type: object
      required: []
    PreviewedDecision:
      properties:
        kind:
          title: Kind
          type: string
        offer:
          anyOf:
          - type: string
          - type: 'null'
          title: Offer
        machines:
          title: Machines
          type: integer
        pools:
          items:
            type: string
          title: Pools
          type: array
        by:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          title: By
        monthly_cost:
          anyOf:
          - type: string
          - type: 'null'
          title: Monthly Cost
        upfront:
          anyOf:
          - type: string
          - type: 'null'
          title: Upfront
        title:
          title: Title
          type: string
      required:
      - kind
      - offer
      - machines
      - pools
      - by
      - monthly_cost
      - upfront
      - title
      title: PreviewedDecision
      type: object
    PreviewedMonth:
      properties:
        month:
          title: Month
          type: string
        normal:
          anyOf:
          - type: string
          - type: 'null'
          title: Normal
        high:
          anyOf:
          - type: string
          - type: 'null'
          title: High
      required:
      - month
      - normal
      - high
      title: PreviewedMonth
      type: object
    PreviewedPlan:
      properties:
        currency:
          title: Currency
          type: string
        decisions:
          items:
            $ref: '#/components/schemas/PreviewedDecision'
          title: Decisions
          type: array
        spend:
          items:
            $ref: '#/components/schemas/PreviewedMonth'
          title: Spend
          type: array
      required:
      - currency
      - decisions
      - spend
      title: PreviewedPlan
      type: object
    ProductionCheck:
      properties:
        profile:
          title: Profile
          type: string
        pools:
          items:
            $ref: '#/components/schemas/PoolCheck'
          title: Pools
          type: array
      required:
      - profile
      - pools
      title: ProductionCheck
      type: object
    ProductionHour:
      properties:
        start:
          format: date-time
          title: Start
          type: string
        per_replica_per_s:
          title: Per Replica Per S
          type: number
        latency_s:
          additionalProperties:
            type: number
          title: Latency S
          type: object
      required:
      - start
      - per_replica_per_s
      - latency_s
      title: ProductionHour
      type: object
    ProfileCurves:
      properties:
        profile:
          title: Profile
          type: string
        targets:
          $ref: '#/components/schemas/Targets'
        classes:
          items:
            type: string
          title: Classes
          type: array
        curves:
          items:
            $ref: '#/components/schemas/Curve'
          title: Curves
          type: array
        other_points:
          items:
            $ref: '#/components/schemas/LoadPoint'
          title: Other Points
          type: array
      required:
      - profile
      - targets
      - classes
      - curves
      - other_points
      title: ProfileCurves
      type: object
    ProfileQuality:
      properties:
        name:
          title: Name
          type: string
        model:
          title: Model
          type: string
        scores:
          items:
            $ref: '#/components/schemas/Score'
          title: Scores
          type: array
        classes:
          items:
            $ref: '#/components/schemas/ClassStanding'
          title: Classes
          type: array
      required:
      - name
      - model
      - scores
      - classes
      title: ProfileQuality
      type: object
    PromisedCapacity:
      description: By local hour, in machines unless the name says watts.
      properties:
        name:
          title: Name
          type: string
        on_hand:
          items:
            type: number
          title: On Hand
          type: array
        promised:
          items:
            type: number
          title: Promised
          type: array
        added:
          title: Added
          type: integer
      required:
      - name
      - on_hand
      - promised
      - added
      title: PromisedCapacity
      type: object
    ProposedClass:
      properties:
        name:
          title: Name
          type: string
        model:
          title: Model
          type: string
        match:
          additionalProperties:
            type: string
          title: Match
          type: object
        runtimes:
          items:
            type: string
          title: Runtimes
          type: array
        requests_per_s:
          anyOf:
          - type: number
          - type: 'null'
          title: Requests Per S
        pool:
          anyOf:
          - $ref: '#/components/schemas/ProposedPool'
          - type: 'null'
        p95_s:
          additionalProperties:
            type: number
          title: P95 S
          type: object
        names_model:
          default: true
          title: Names Model
          type: boolean
      required:
      - name
      - model
      - match
      - runtimes
      - requests_per_s
      - pool
      title: ProposedClass
      type: object
    ProposedPool:
      properties:
        replicas:
          title: Replicas
          type: integer
        runtime:
          title: Runtime
          type: string
        hardware:
          title: Hardware
          type: string
        device:
          title: Device
          type: string
        devices_per_machine:
          title: Devices Per Machine
          type: integer
        devices_per_replica:
          title: Devices Per Replica
          type: integer
        memory_gb:
          anyOf:
          - type: number
          - type: 'null'
          title: Memory Gb
      required:
      - replicas
      - runtime
      - hardware
      - device
      - devices_per_machine
      - devices_per_replica
      - memory_gb
      title: ProposedPool
      type: object
    Purchase:
      properties:
        order_by:
          format: date
          title: Order By
          type: string
        needed_on:
          format: date
          title: Needed On
          type: string
        replicas:
          title: Replicas
          type: integer
        machines:
          title: Machines
          type: integer
        monthly_cost:
          anyOf:
          - type: string
          - type: 'null'
          title: Monthly Cost
        upfront:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Upfront
        offer:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Offer
        is_due:
          default: false
          title: Is Due
          type: boolean
      required:
      - order_by
      - needed_on
      - replicas
      - machines
      - monthly_cost
      title: Purchase
      type: object
    QualityOverview:
      properties:
        profiles:
          items:
            $ref: '#/components/schemas/ProfileQuality'
          title: Profiles
          type: array
      required:
      - profiles
      title: QualityOverview
      type: object
    Question:
      description: With both a rate and a concurrency, the concurrency caps the requests
        in flight.
      properties:
        input_tokens:
          title: Input Tokens
          type: number
        output_tokens:
          title: Output Tokens
          type: number
        rate:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Rate
        concurrency:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Concurrency
        arrivals:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Arrivals
        cached_share:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Cached Share
        profile:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Profile
        model:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Model
        hardware:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Hardware
        devices:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Devices
        precision:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Precision
        runtime:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Runtime
      required:
      - input_tokens
      - output_tokens
      title: Question
      type: object
    RankedPlace:
      properties:
        name:
          title: Name
          type: string
        how:
          title: How
          type: string
        kind:
          title: Kind
          type: string
        profile:
          anyOf:
          - type: string
          - type: 'null'
          title: Profile
        at_site:
          title: At Site
          type: boolean
        feasible:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Feasible
        reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Reason
        added_cost:
          anyOf:
          - type: string
          - type: 'null'
          title: Added Cost
        machines:
          anyOf:
          - type: integer
          - type: 'null'
          title: Machines
        verified:
          title: Verified
          type: boolean
      required:
      - name
      - how
      - kind
      - profile
      - at_site
      - feasible
      - reason
      - added_cost
      - machines
      - verified
      title: RankedPlace
      type: object
    ReconciledMonth:
      description: '`hours`, `price`, `unused_commitment`, `unexplained` and `unmatched`
        add up to `difference`.'
      properties:
        month:
          title: Month
          type: string
        invoiced:
          title: Invoiced
          type: string
        effective:
          title: Effective
          type: string
        modelled:
          title: Modelled
          type: string
        difference:
          title: Difference
          type: string
        hours:
          title: Hours
          type: string
        price:
          title: Price
          type: string
        unused_commitment:
          title: Unused Commitment
          type: string
        unexplained:
          title: Unexplained
          type: string
        unmatched:
          title: Unmatched
          type: string
        pools:
          items:
            $ref: '#/components/schemas/Variance'
          title: Pools
          type: array
        largest_unmatched:
          items:
            $ref: '#/components/schemas/UnmatchedRows'
          title: Largest Unmatched
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
      required:
      - month
      - invoiced
      - effective
      - modelled
      - difference
      - hours
      - price
      - unused_commitment
      - unexplained
      - unmatched
      - pools
      - largest_unmatched
      - warnings
      title: ReconciledMonth
      type: object
    Reconciliation:
      properties:
        currency:
          title: Currency
          type: string
        months:
          items:
            $ref: '#/components/schemas/ReconciledMonth'
          title: Months
          type: array
      required:
      - currency
      - months
      title: Reconciliation
      type: object
    Release:
      properties:
        'on':
          format: date
          title: 'On'
          type: string
        replicas:
          title: Replicas
          type: integer
        machines:
          title: Machines
          type: integer
        monthly_cost:
          anyOf:
          - type: string
          - type: 'null'
          title: Monthly Cost
      required:
      - 'on'
      - replicas
      - machines
      - monthly_cost
      title: Release
      type: object
    ReleaseChange:
      properties:
        at:
          format: date-time
          title: At
          type: string
        release:
          title: Release
          type: string
      required:
      - at
      - release
      title: ReleaseChange
      type: object
    ReleaseComparison:
      properties:
        baseline:
          title: Baseline
          type: string
        candidate:
          title: Candidate
          type: string
        changes:
          items:
            $ref: '#/components/schemas/ScoreChange'
          title: Changes
          type: array
      required:
      - baseline
      - candidate
      - changes
      title: ReleaseComparison
      type: object
    ReopenedForecast:
      properties:
        class:
          title: Class
          type: string
        issued_on:
          format: date
          title: Issued On
          type: string
        method:
          title: Method
          type: integer
        reproduced:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Reproduced
        inputs:
          $ref: '#/components/schemas/ForecastInputs'
        cases:
          $ref: '#/components/schemas/IssuedCases'
        actual:
          items:
            anyOf:
            - type: number
            - type: 'null'
          title: Actual
          type: array
        after_the_fact:
          title: After The Fact
          type: boolean
      required:
      - class
      - issued_on
      - method
      - reproduced
      - inputs
      - cases
      - actual
      - after_the_fact
      title: ReopenedForecast
      type: object
    ReplicaRate:
      properties:
        per_s:
          anyOf:
          - type: number
          - type: 'null'
          title: Per S
        basis:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Basis
        limited_by:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Limited By
        reason:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Reason
        at_least:
          default: false
          title: At Least
          type: boolean
        range:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - type: number
            type: array
          - type: 'null'
          default: null
          title: Range
        assumptions:
          items:
            type: string
          title: Assumptions
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        command:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Command
        modelled_per_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Modelled Per S
      required:
      - per_s
      title: ReplicaRate
      type: object
    Resize:
      properties:
        'on':
          format: date
          title: 'On'
          type: string
        replicas:
          title: Replicas
          type: integer
      required:
      - 'on'
      - replicas
      title: Resize
      type: object
    Retention:
      type: object
      properties:
        days:
          type:
          - integer
          - 'null'
          maximum: 36500
          minimum: 35
          title: Days to keep
          description: If empty, nothing expires.
    RetentionRequest:
      type: object
      properties:
        days:
          type:
          - integer
          - 'null'
          maximum: 36500
          minimum: 35
          title: Days to keep
          description: If empty, nothing expires.
    ReviewAction:
      properties:
        id:
          title: Id
          type: integer
        title:
          title: Title
          type: string
        owner:
          title: Owner
          type: string
        due_on:
          format: date
          title: Due On
          type: string
        horizon:
          title: Horizon
          type: string
        metric:
          title: Metric
          type: string
        metric_label:
          title: Metric Label
          type: string
        unit:
          title: Unit
          type: string
        direction:
          title: Direction
          type: string
        goal:
          title: Goal
          type: number
        baseline:
          anyOf:
          - type: number
          - type: 'null'
          title: Baseline
        window_days:
          title: Window Days
          type: integer
        outcome:
          $ref: '#/components/schemas/ActionOutcome'
        by_hand:
          default: false
          title: By Hand
          type: boolean
        is_overdue:
          default: false
          title: Is Overdue
          type: boolean
        detail:
          default: ''
          title: Detail
          type: string
        class:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Class
        pool:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Pool
        done_on:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: Done On
        review:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Review
        currency:
          default: ''
          title: Currency
          type: string
        version:
          default: 0
          title: Version
          type: integer
        order:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Order
      required:
      - id
      - title
      - owner
      - due_on
      - horizon
      - metric
      - metric_label
      - unit
      - direction
      - goal
      - baseline
      - window_days
      - outcome
      title: ReviewAction
      type: object
    ReviewAddendum:
      properties:
        by:
          title: By
          type: string
        at:
          format: date-time
          title: At
          type: string
        text:
          title: Text
          type: string
      required:
      - by
      - at
      - text
      title: ReviewAddendum
      type: object
    ReviewChange:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        at:
          type: string
          format: date-time
        by:
          type: string
        month:
          type:
          - string
          - 'null'
        subject:
          type: string
          maxLength: 50
        version:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        text:
          type: string
        fields:
          type: object
          additionalProperties:
            type: array
            items: {}
          description: Each as [before, after].
      required:
      - at
      - by
      - fields
      - id
      - month
      - subject
      - text
      - version
    ReviewDecision:
      properties:
        id:
          title: Id
          type: integer
        proposal:
          $ref: '#/components/schemas/ReviewProposal'
        status:
          title: Status
          type: string
        title:
          default: ''
          title: Title
          type: string
        replicas:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Replicas
        arrives_on:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: Arrives On
        monthly_cost:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Monthly Cost
        note:
          default: ''
          title: Note
          type: string
        decided_by:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Decided By
        decided_at:
          anyOf:
          - format: date-time
            type: string
          - type: 'null'
          default: null
          title: Decided At
        action:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Action
        version:
          default: 0
          title: Version
          type: integer
        upfront:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Upfront
        order:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Order
        agreed:
          anyOf:
          - $ref: '#/components/schemas/PlanDecision'
          - type: 'null'
          default: null
      required:
      - id
      - proposal
      - status
      title: ReviewDecision
      type: object
    ReviewNote:
      properties:
        id:
          title: Id
          type: integer
        by:
          title: By
          type: string
        at:
          format: date-time
          title: At
          type: string
        text:
          title: Text
          type: string
      required:
      - id
      - by
      - at
      - text
      title: ReviewNote
      type: object
    ReviewPart:
      properties:
        topic:
          title: Topic
          type: string
        owner:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Owner
        notes:
          items:
            $ref: '#/components/schemas/ReviewNote'
          title: Notes
          type: array
        signed_by:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Signed By
        signed_at:
          anyOf:
          - format: date-time
            type: string
          - type: 'null'
          default: null
          title: Signed At
        version:
          default: 0
          title: Version
          type: integer
      required:
      - topic
      title: ReviewPart
      type: object
    ReviewProposal:
      properties:
        key:
          title: Key
          type: string
        topic:
          title: Topic
          type: string
        remedy:
          title: Remedy
          type: string
        title:
          title: Title
          type: string
        reason:
          title: Reason
          type: string
        metric:
          default: manual
          title: Metric
          type: string
        metric_name:
          default: ''
          title: Metric Name
          type: string
        goal:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Goal
        direction:
          default: at_most
          title: Direction
          type: string
        class:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Class
        pool:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Pool
        risk_margin:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Risk Margin
        chance_short:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Chance Short
        replicas:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Replicas
        machines:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Machines
        monthly_cost:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Monthly Cost
        order_by:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: Order By
        lead_days:
          default: 0
          title: Lead Days
          type: integer
        deferred_in:
          default: ''
          title: Deferred In
          type: string
        upfront:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Upfront
        advice:
          anyOf:
          - $ref: '#/components/schemas/PlanDecision'
          - type: 'null'
          default: null
        saving:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Saving
      required:
      - key
      - topic
      - remedy
      - title
      - reason
      title: ReviewProposal
      type: object
    ReviewSettings:
      type: object
      properties:
        owner:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        service_owner:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        infrastructure_owner:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        finance_owner:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        recipients:
          type: array
          items:
            type: string
        version:
          type: integer
          readOnly: true
        day:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
          title: Day of the month
        hour:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
        timezone:
          type: string
          title: Time zone
          maxLength: 64
        drafted_through:
          type:
          - string
          - 'null'
          format: date
          readOnly: true
        checked_on:
          type:
          - string
          - 'null'
          format: date
          readOnly: true
      required:
      - checked_on
      - drafted_through
      - finance_owner
      - infrastructure_owner
      - owner
      - recipients
      - service_owner
      - version
    ReviewTrigger:
      properties:
        id:
          title: Id
          type: integer
        kind:
          title: Kind
          type: string
        text:
          title: Text
          type: string
        owner:
          title: Owner
          type: string
        fired_on:
          format: date
          title: Fired On
          type: string
        ended_on:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: Ended On
        url:
          default: ''
          title: Url
          type: string
      required:
      - id
      - kind
      - text
      - owner
      - fired_on
      title: ReviewTrigger
      type: object
    RuleBodyRequest:
      type: object
      description: A misspelt key must not pass for one that was left out.
      properties:
        version:
          type:
          - integer
          - 'null'
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
        class:
          type:
          - string
          - number
          - 'null'
        metric:
          type:
          - string
          - number
          - 'null'
        pool:
          type:
          - string
          - number
          - 'null'
        name:
          type:
          - string
          - number
          - 'null'
        owner:
          type:
          - string
          - number
          - 'null'
        side:
          type:
          - string
          - number
          - 'null'
          description: Fires when it is
        threshold:
          type:
          - string
          - number
          - 'null'
          description: With its unit, such as 800ms, 99% or 12.
        window_days:
          type:
          - integer
          - 'null'
          description: Over the last (days)
        paused:
          type:
          - boolean
          - 'null'
      required:
      - metric
      - name
      - side
      - threshold
    SafetyChoice:
      description: One point on the line of cost against risk. Its risk is in the
        month after an order placed now could arrive.
      properties:
        name:
          title: Name
          type: string
        machines:
          title: Machines
          type: integer
        replicas:
          title: Replicas
          type: integer
        monthly_cost:
          anyOf:
          - type: string
          - type: 'null'
          title: Monthly Cost
        days_at_risk:
          title: Days At Risk
          type: number
        upfront:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Upfront
      required:
      - name
      - machines
      - replicas
      - monthly_cost
      - days_at_risk
      title: SafetyChoice
      type: object
    SavedTrial:
      properties:
        id:
          title: Id
          type: integer
        name:
          title: Name
          type: string
        pool:
          title: Pool
          type: string
        options:
          additionalProperties:
            type: string
          title: Options
          type: object
        status:
          title: Status
          type: string
        job:
          anyOf:
          - type: integer
          - type: 'null'
          title: Job
        answer:
          title: Answer
          type: string
        url:
          title: Url
          type: string
        created_by:
          title: Created By
          type: string
        created_at:
          format: date-time
          title: Created At
          type: string
        result:
          anyOf:
          - $ref: '#/components/schemas/WhatIf'
          - type: 'null'
      required:
      - id
      - name
      - pool
      - options
      - status
      - job
      - answer
      - url
      - created_by
      - created_at
      - result
      title: SavedTrial
      type: object
    ScalerRule:
      properties:
        name:
          title: Name
          type: string
        target:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Target
        late_share:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Late Share
        missed_s:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Missed S
        replica_hours:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Replica Hours
        cost:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Cost
        changes:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Changes
        replicas_started:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Replicas Started
        replicas:
          items:
            type: number
          title: Replicas
          type: array
      required:
      - name
      title: ScalerRule
      type: object
    Scenario:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 100
        notes:
          type: string
          maxLength: 500
        is_record:
          type: boolean
          readOnly: true
        archived:
          type: boolean
          description: Leaves it out of plans and lists, and keeps its history.
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
      required:
      - id
      - is_record
      - name
    ScenarioComparison:
      properties:
        as_of:
          format: date
          title: As Of
          type: string
        currency:
          title: Currency
          type: string
        months:
          items:
            type: string
          title: Months
          type: array
        scenarios:
          items:
            $ref: '#/components/schemas/ScenarioOutcome'
          title: Scenarios
          type: array
      required:
      - as_of
      - currency
      - months
      - scenarios
      title: ScenarioComparison
      type: object
    ScenarioEffects:
      properties:
        as_of:
          format: date
          title: As Of
          type: string
        currency:
          title: Currency
          type: string
        outcome:
          $ref: '#/components/schemas/ScenarioOutcome'
        effects:
          items:
            $ref: '#/components/schemas/AssumptionEffect'
          title: Effects
          type: array
      required:
      - as_of
      - currency
      - outcome
      - effects
      title: ScenarioEffects
      type: object
    ScenarioOutcome:
      properties:
        name:
          anyOf:
          - type: string
          - type: 'null'
          title: Name
        is_record:
          title: Is Record
          type: boolean
        assumptions:
          title: Assumptions
          type: integer
        order_by:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          title: Order By
        machines_to_order:
          title: Machines To Order
          type: integer
        cost_normal:
          anyOf:
          - type: string
          - type: 'null'
          title: Cost Normal
        cost_high:
          anyOf:
          - type: string
          - type: 'null'
          title: Cost High
        monthly_cost_high:
          items:
            anyOf:
            - type: string
            - type: 'null'
          title: Monthly Cost High
          type: array
        pools:
          items:
            $ref: '#/components/schemas/PoolOutcome'
          title: Pools
          type: array
      required:
      - name
      - is_record
      - assumptions
      - order_by
      - machines_to_order
      - cost_normal
      - cost_high
      - monthly_cost_high
      - pools
      title: ScenarioOutcome
      type: object
    ScenarioRequest:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        notes:
          type: string
          maxLength: 500
        archived:
          type: boolean
          description: Leaves it out of plans and lists, and keeps its history.
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
      required:
      - name
    Score:
      properties:
        task:
          title: Task
          type: string
        metric:
          anyOf:
          - type: string
          - type: 'null'
          title: Metric
        filter:
          anyOf:
          - type: string
          - type: 'null'
          title: Filter
        value:
          title: Value
          type: number
        stderr:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Stderr
        samples:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Samples
        few_shot:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Few Shot
        task_version:
          anyOf:
          - type: number
          - type: string
          - type: 'null'
          default: null
          title: Task Version
        higher_is_better:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          title: Higher Is Better
        settings:
          additionalProperties:
            type: string
          title: Settings
          type: object
        profile:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Profile
      required:
      - task
      - metric
      - filter
      - value
      title: Score
      type: object
    ScoreChange:
      properties:
        name:
          title: Name
          type: string
        baseline:
          title: Baseline
          type: number
        baseline_stderr:
          anyOf:
          - type: number
          - type: 'null'
          title: Baseline Stderr
        candidate:
          title: Candidate
          type: number
        candidate_stderr:
          anyOf:
          - type: number
          - type: 'null'
          title: Candidate Stderr
        difference:
          title: Difference
          type: number
        stderr:
          anyOf:
          - type: number
          - type: 'null'
          title: Stderr
        retained:
          anyOf:
          - type: number
          - type: 'null'
          title: Retained
        verdict:
          allOf:
          - $ref: '#/components/schemas/ScoreChangeVerdictEnum'
          title: Verdict
        reason:
          default: ''
          title: Reason
          type: string
      required:
      - name
      - baseline
      - baseline_stderr
      - candidate
      - candidate_stderr
      - difference
      - stderr
      - retained
      - verdict
      title: ScoreChange
      type: object
    ScoreChangeVerdictEnum:
      enum:
      - better
      - worse
      - within noise
      - unknown
      - not comparable
      type: string
    Search:
      properties:
        class:
          title: Class
          type: string
        model:
          title: Model
          type: string
        currency:
          title: Currency
          type: string
        today:
          anyOf:
          - $ref: '#/components/schemas/Today'
          - type: 'null'
        best:
          anyOf:
          - $ref: '#/components/schemas/SearchedOption'
          - type: 'null'
        cheapest:
          anyOf:
          - $ref: '#/components/schemas/SearchedOption'
          - type: 'null'
        settle:
          anyOf:
          - $ref: '#/components/schemas/Settle'
          - type: 'null'
        options:
          items:
            $ref: '#/components/schemas/SearchedOption'
          title: Options
          type: array
        assumptions:
          items:
            type: string
          title: Assumptions
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
      required:
      - class
      - model
      - currency
      - today
      - best
      - cheapest
      - settle
      - options
      title: Search
      type: object
    SearchedOption:
      properties:
        offer:
          title: Offer
          type: string
        hardware:
          title: Hardware
          type: string
        devices:
          title: Devices
          type: integer
        precision:
          title: Precision
          type: string
        attention:
          title: Attention
          type: string
        profile:
          anyOf:
          - type: string
          - type: 'null'
          title: Profile
        quality:
          title: Quality
          type: string
        is_reference:
          title: Is Reference
          type: boolean
        replica_rate:
          anyOf:
          - type: number
          - type: 'null'
          title: Replica Rate
        rate_range:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: number
            - type: number
            type: array
          - type: 'null'
          title: Rate Range
        basis:
          anyOf:
          - type: string
          - type: 'null'
          title: Basis
        command:
          anyOf:
          - type: string
          - type: 'null'
          title: Command
        assumptions:
          items:
            type: string
          title: Assumptions
          type: array
        feasible:
          default: false
          title: Feasible
          type: boolean
        reason:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Reason
        is_today:
          default: false
          title: Is Today
          type: boolean
        busy:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Busy
        replicas:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Replicas
        machines:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Machines
        machines_range:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: integer
            - anyOf:
              - type: integer
              - type: 'null'
            type: array
          - type: 'null'
          default: null
          title: Machines Range
        monthly_cost:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Monthly Cost
        cost_range:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: string
            - anyOf:
              - type: string
              - type: 'null'
            type: array
          - type: 'null'
          default: null
          title: Cost Range
        saving:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Saving
        adoption:
          anyOf:
          - additionalProperties:
              anyOf:
              - type: string
              - type: integer
              - type: 'null'
            type: object
          - type: 'null'
          default: null
          title: Adoption
      required:
      - offer
      - hardware
      - devices
      - precision
      - attention
      - profile
      - quality
      - is_reference
      - replica_rate
      - rate_range
      - basis
      - command
      title: SearchedOption
      type: object
    Sessions:
      properties:
        count:
          title: Count
          type: integer
        context_tokens:
          title: Context Tokens
          type: integer
        output_tokens:
          title: Output Tokens
          type: integer
        least_tokens_per_s:
          anyOf:
          - type: number
          - type: 'null'
          title: Least Tokens Per S
        cached_share:
          default: 0
          title: Cached Share
          type: number
      required:
      - count
      - context_tokens
      - output_tokens
      - least_tokens_per_s
      title: Sessions
      type: object
    SettingChange:
      properties:
        at:
          format: date-time
          title: At
          type: string
        what:
          title: What
          type: string
      required:
      - at
      - what
      title: SettingChange
      type: object
    Settle:
      properties:
        option:
          $ref: '#/components/schemas/SearchedOption'
        at_stake:
          title: At Stake
          type: string
        rival:
          title: Rival
          type: string
      required:
      - option
      - at_stake
      - rival
      title: Settle
      type: object
    SetupFile:
      type: object
      properties:
        currency:
          title: Currency
          description: A three-letter code, such as USD or EUR.
          type:
          - string
          - number
        timezone:
          title: Time zone
          description: Days, and times without an offset, follow it. For example Europe/Berlin.
          type:
          - string
          - number
        sources:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                title: Name
                type:
                - string
                - number
              url:
                title: Address
                description: 'With any path prefix: http://127.0.0.1:9090, or https://mimir.example.com/prometheus.'
                type:
                - string
                - number
              cloud:
                title: Cloud
                description: Signs in with this machine's identity there. A managed
                  service's own address needs no choice.
                enum:
                - google
                - amazon
                - azure
                - null
              token_env:
                title: Bearer token variable
                description: The environment variable that holds the token, such as
                  LOADLINE_SECRET_PROD.
                type:
                - string
                - number
                - 'null'
              username:
                title: Username
                description: For basic authentication.
                type:
                - string
                - number
                - 'null'
              password_env:
                title: Password variable
                description: The environment variable that holds the password.
                type:
                - string
                - number
                - 'null'
              tenant:
                title: Tenant
                description: For Mimir or Thanos.
                type:
                - string
                - number
                - 'null'
              tenant_header:
                title: Tenant header
                description: Thanos uses THANOS-TENANT.
                type:
                - string
                - number
                - 'null'
              ca_file:
                title: CA file
                description: The path of a PEM file, on every machine that runs Loadline.
                type:
                - string
                - number
                - 'null'
              cert_file:
                title: Client certificate
                description: The path of a PEM file, if the server asks for one.
                type:
                - string
                - number
                - 'null'
              key_file:
                title: Client key
                description: The path of its key, unless the same file holds it.
                type:
                - string
                - number
                - 'null'
              timeout_s:
                title: Timeout (seconds)
                description: For one query.
                type:
                - integer
                - 'null'
                minimum: 0
              metrics:
                title: Your own metrics
                description: 'Only for a runtime that is not known, one a line: completed
                  = images_total{status="ok"}'
                type:
                - object
                - array
                - string
                - 'null'
                additionalProperties:
                  type:
                  - string
                  - number
                  - boolean
              archived:
                title: Archived
                description: Leaves it out of plans and lists, and keeps its history.
                type:
                - boolean
                - 'null'
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
            additionalProperties: false
            required:
            - name
        hardware:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                title: Name
                type:
                - string
                - number
              kind:
                title: Kind
                enum:
                - gpu
                - cpu
                - null
              devices:
                title: Devices
                description: GPUs in one machine. 1 for a CPU server.
                type:
                - integer
                - 'null'
                minimum: 0
              memory_gb:
                title: Memory per device (GB)
                type:
                - number
                - 'null'
              device:
                title: Device type
                description: Such as H100 or Xeon, if the name does not say.
                type:
                - string
                - number
                - 'null'
              bandwidth_gb_s:
                title: Memory bandwidth (GB/s)
                description: Of one device. For estimates, in place of what is usual
                  for its type.
                type:
                - number
                - 'null'
              tflops:
                title: 16-bit TFLOPS
                description: Likewise, without sparsity.
                type:
                - number
                - 'null'
              cores:
                title: CPU cores
                description: 'Likewise: a CPU''s physical cores.'
                type:
                - integer
                - 'null'
                minimum: 0
              effective:
                title: A change applies from
                description: Today if empty. The first version applies to all history.
                type:
                - string
                - 'null'
                format: date
              all_history:
                title: 'It was a mistake: correct it for all history'
                type:
                - boolean
                - 'null'
              archived:
                title: Archived
                description: Leaves it out of plans and lists, and keeps its history.
                type:
                - boolean
                - 'null'
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
              history:
                type:
                - array
                - 'null'
                maxItems: 2000
                items:
                  type: object
                  properties:
                    devices:
                      title: Devices
                      description: GPUs in one machine. 1 for a CPU server.
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    effective:
                      title: A change applies from
                      description: Today if empty. The first version applies to all
                        history.
                      type:
                      - string
                      - 'null'
                      format: date
                  additionalProperties: false
            additionalProperties: false
            required:
            - name
        offers:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                title: Name
                type:
                - string
                - number
              hardware:
                title: Hardware
                description: Leave empty for an API.
                type:
                - string
                - number
                - 'null'
              model:
                title: Model
                description: 'For an API: the model that it serves.'
                type:
                - string
                - number
                - 'null'
              substitute:
                title: Open substitute
                description: 'For a closed model: the open one that could replace
                  it.'
                type:
                - string
                - number
                - 'null'
              ttft_p95_s:
                title: Time to first token, p95 (s)
                description: 'For an API: as you measured it. Without it the API is
                  marked unverified.'
                type:
                - number
                - 'null'
              tpot_p95_s:
                title: Time per output token, p95 (s)
                description: 'For an API: as you measured it. Without it the API is
                  marked unverified.'
                type:
                - number
                - 'null'
              lead_days:
                title: Lead time (days)
                description: From order to serving traffic.
                type:
                - integer
                - 'null'
                minimum: 0
              region:
                title: Region
                type:
                - string
                - number
                - 'null'
              spot:
                title: Spot
                description: The provider can take the machines back at any time.
                type:
                - boolean
                - 'null'
              term_months:
                title: Commitment (months)
                type:
                - integer
                - 'null'
                minimum: 0
              starts_on:
                title: Held from
                description: The first day on which its machines are paid for.
                type:
                - string
                - 'null'
                format: date
              ends_on:
                title: Commitment ends on
                type:
                - string
                - 'null'
                format: date
              already_owned:
                title: Already owned
                description: It then costs only what running it adds.
                type:
                - boolean
                - 'null'
              card_only:
                title: A card for an existing server
                description: The server's chassis and space are not counted.
                type:
                - boolean
                - 'null'
              machines:
                title: Machines
                description: How many you own or have committed to. For a card, the
                  servers that can take one.
                type:
                - integer
                - 'null'
                minimum: 0
              idle_hours:
                title: Idle hours
                description: 'For owned machines that have other work: when they are
                  free, such as 22:00-06:00.'
                type:
                - string
                - number
                - 'null'
              added_on:
                title: Added on
                description: Earlier days are not charged for it, unless their traffic
                  shows that it was in use.
                type:
                - string
                - 'null'
                format: date
              per_hour:
                title: Rent per hour
                description: For the whole machine.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              purchase:
                title: Purchase price
                description: The whole machine, or its cards if the chassis is stated
                  apart.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              chassis:
                title: Chassis price
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              life_months:
                title: Life (months)
                type:
                - integer
                - 'null'
                minimum: 0
                maximum: 600
              resale:
                title: Resale value
                description: At the end of its life.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              cost_of_capital:
                title: Cost of capital
                description: 'A year, as a share: 0.08 is 8%.'
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 1
              spares:
                title: Spares
                description: 'As a share of the purchase and chassis prices: 0.05
                  is 5%.'
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 1
              electrical_work:
                title: Electrical work
                description: Paid once, and spread over the machine's life.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              watts:
                title: Power (W)
                description: The whole machine's mean draw.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 10000000
              host_watts:
                title: Power without the GPUs (W)
                description: Added to the GPUs' draw where that is measured.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 10000000
              pue:
                title: PUE
                description: 1 if empty.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 1
                maximum: 10
              per_kwh:
                title: Price per kWh
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 1000000
              space_per_month:
                title: Space per month
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              support_per_month:
                title: Support per month
                description: Contracts, licences and driver upkeep.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              staff_per_month:
                title: Staff per month
                description: One machine's share.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              per_month:
                title: Other cost per month
                description: Or space, support and staff in one figure.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              per_million_input:
                title: Per million input tokens
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              per_million_cached:
                title: Per million cached input tokens
                description: The input price if empty.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              per_million_output:
                title: Per million output tokens
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              currency:
                title: Currency
                description: Of these prices. The installation's if empty.
                type:
                - string
                - number
                - 'null'
              exchange_rate:
                title: Exchange rate
                description: What one unit of that currency is in the installation's.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 1000000
              source:
                title: Price source
                description: A quote, a contract or a list.
                type:
                - string
                - number
                - 'null'
              priced_on:
                title: Price seen on
                type:
                - string
                - 'null'
                format: date
              effective:
                title: A change applies from
                description: Today if empty. The first version applies to all history.
                type:
                - string
                - 'null'
                format: date
              all_history:
                title: 'It was a mistake: correct it for all history'
                type:
                - boolean
                - 'null'
              archived:
                title: Archived
                description: Leaves it out of plans and lists, and keeps its history.
                type:
                - boolean
                - 'null'
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
              history:
                type:
                - array
                - 'null'
                maxItems: 2000
                items:
                  type: object
                  properties:
                    per_hour:
                      title: Rent per hour
                      description: For the whole machine.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    purchase:
                      title: Purchase price
                      description: The whole machine, or its cards if the chassis
                        is stated apart.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    chassis:
                      title: Chassis price
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    life_months:
                      title: Life (months)
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                      maximum: 600
                    resale:
                      title: Resale value
                      description: At the end of its life.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    cost_of_capital:
                      title: Cost of capital
                      description: 'A year, as a share: 0.08 is 8%.'
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 1
                    spares:
                      title: Spares
                      description: 'As a share of the purchase and chassis prices:
                        0.05 is 5%.'
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 1
                    electrical_work:
                      title: Electrical work
                      description: Paid once, and spread over the machine's life.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    watts:
                      title: Power (W)
                      description: The whole machine's mean draw.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 10000000
                    host_watts:
                      title: Power without the GPUs (W)
                      description: Added to the GPUs' draw where that is measured.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 10000000
                    pue:
                      title: PUE
                      description: 1 if empty.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 1
                      maximum: 10
                    per_kwh:
                      title: Price per kWh
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 1000000
                    space_per_month:
                      title: Space per month
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    support_per_month:
                      title: Support per month
                      description: Contracts, licences and driver upkeep.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    staff_per_month:
                      title: Staff per month
                      description: One machine's share.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    per_month:
                      title: Other cost per month
                      description: Or space, support and staff in one figure.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    per_million_input:
                      title: Per million input tokens
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    per_million_cached:
                      title: Per million cached input tokens
                      description: The input price if empty.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    per_million_output:
                      title: Per million output tokens
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    currency:
                      title: Currency
                      description: Of these prices. The installation's if empty.
                      type:
                      - string
                      - number
                      - 'null'
                    exchange_rate:
                      title: Exchange rate
                      description: What one unit of that currency is in the installation's.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 1000000
                    source:
                      title: Price source
                      description: A quote, a contract or a list.
                      type:
                      - string
                      - number
                      - 'null'
                    priced_on:
                      title: Price seen on
                      type:
                      - string
                      - 'null'
                      format: date
                    machines:
                      title: Machines
                      description: How many you own or have committed to. For a card,
                        the servers that can take one.
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    starts_on:
                      title: Held from
                      description: The first day on which its machines are paid for.
                      type:
                      - string
                      - 'null'
                      format: date
                    ends_on:
                      title: Commitment ends on
                      type:
                      - string
                      - 'null'
                      format: date
                    term_months:
                      title: Commitment (months)
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    hardware:
                      title: Hardware
                      description: Leave empty for an API.
                      type:
                      - string
                      - number
                      - 'null'
                    region:
                      title: Region
                      type:
                      - string
                      - number
                      - 'null'
                    spot:
                      title: Spot
                      description: The provider can take the machines back at any
                        time.
                      type:
                      - boolean
                      - 'null'
                    already_owned:
                      title: Already owned
                      description: It then costs only what running it adds.
                      type:
                      - boolean
                      - 'null'
                    card_only:
                      title: A card for an existing server
                      description: The server's chassis and space are not counted.
                      type:
                      - boolean
                      - 'null'
                    idle_hours:
                      title: Idle hours
                      description: 'For owned machines that have other work: when
                        they are free, such as 22:00-06:00.'
                      type:
                      - string
                      - number
                      - 'null'
                    archived:
                      title: Archived
                      description: Leaves it out of plans and lists, and keeps its
                        history.
                      type:
                      - boolean
                      - 'null'
                    effective:
                      title: A change applies from
                      description: Today if empty. The first version applies to all
                        history.
                      type:
                      - string
                      - 'null'
                      format: date
                  additionalProperties: false
            additionalProperties: false
            required:
            - name
        profiles:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                title: Name
                type:
                - string
                - number
              model:
                title: Model
                description: Profiles and API offers of one model are compared.
                type:
                - string
                - number
              model_aliases:
                title: Other names of the model
                description: What load tests call it, one a line.
                type:
                - array
                - string
                - number
                - 'null'
                items:
                  type:
                  - string
                  - number
              hardware:
                title: Hardware
                type:
                - string
                - number
              devices:
                title: Devices per replica
                type:
                - integer
                - 'null'
                minimum: 0
              runtime:
                title: Runtime
                description: With its version, such as vllm 0.11.0.
                type:
                - string
                - number
                - 'null'
              precision:
                title: Precision
                description: Such as bf16 or fp8.
                type:
                - string
                - number
                - 'null'
              max_batch:
                title: Batch limit
                description: vLLM's --max-num-seqs.
                type:
                - integer
                - 'null'
                minimum: 0
              token_budget:
                title: Token budget
                description: 'Tokens in one step: --max-num-batched-tokens.'
                type:
                - integer
                - 'null'
                minimum: 0
              kv_tokens:
                title: KV cache (tokens)
                description: Estimated if empty.
                type:
                - integer
                - 'null'
                minimum: 0
              config:
                title: config.json
                description: Its text, for a model that the calculator does not know
                  by name.
                type:
                - string
                - number
                - 'null'
              parameters_b:
                title: Parameters (billions)
                description: For estimates, if the model's name does not say. The
                  calculator reads it from a config.json.
                type:
                - number
                - 'null'
              active_parameters_b:
                title: Active parameters (billions)
                description: Those used for each token, in a mixture of experts.
                type:
                - number
                - 'null'
              kv_kb_per_token:
                title: KV cache (kB a token)
                type:
                - number
                - 'null'
              settings:
                description: 'The runtime''s, one a line: enable_prefix_caching =
                  true'
                type:
                - object
                - array
                - string
                - 'null'
                additionalProperties:
                  type:
                  - string
                  - number
                  - boolean
              effective:
                title: A change applies from
                description: Today if empty. The first version applies to all history.
                type:
                - string
                - 'null'
                format: date
              all_history:
                title: 'It was a mistake: correct it for all history'
                type:
                - boolean
                - 'null'
              archived:
                title: Archived
                description: Leaves it out of plans and lists, and keeps its history.
                type:
                - boolean
                - 'null'
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
              history:
                type:
                - array
                - 'null'
                maxItems: 2000
                items:
                  type: object
                  properties:
                    hardware:
                      title: Hardware
                      type:
                      - string
                      - number
                    devices:
                      title: Devices per replica
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    runtime:
                      title: Runtime
                      description: With its version, such as vllm 0.11.0.
                      type:
                      - string
                      - number
                      - 'null'
                    max_batch:
                      title: Batch limit
                      description: vLLM's --max-num-seqs.
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    token_budget:
                      title: Token budget
                      description: 'Tokens in one step: --max-num-batched-tokens.'
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    kv_tokens:
                      title: KV cache (tokens)
                      description: Estimated if empty.
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    settings:
                      description: 'The runtime''s, one a line: enable_prefix_caching
                        = true'
                      type:
                      - object
                      - array
                      - string
                      - 'null'
                      additionalProperties:
                        type:
                        - string
                        - number
                        - boolean
                    effective:
                      title: A change applies from
                      description: Today if empty. The first version applies to all
                        history.
                      type:
                      - string
                      - 'null'
                      format: date
                  additionalProperties: false
            additionalProperties: false
            required:
            - name
        pools:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                title: Name
                type:
                - string
                - number
              profile:
                title: Profile
                type:
                - string
                - number
              offer:
                title: Offer
                description: How its machines are paid for.
                type:
                - string
                - number
                - 'null'
              replicas:
                title: Replicas
                type:
                - integer
                - 'null'
                minimum: 0
              failure_domain:
                title: Failure domain
                description: Replicas that can fail together. If empty, those on one
                  machine, or none for a one-machine pool.
                type:
                - integer
                - 'null'
                minimum: 0
              maintenance:
                title: Maintenance
                description: Replicas out of service for planned work.
                type:
                - integer
                - 'null'
                minimum: 0
              spare_in:
                title: Shares the spare of
                description: A pool on the same hardware whose spare machine stands
                  in for this one's too.
                type:
                - string
                - number
                - 'null'
              shortfall_cost:
                title: Shortfall cost
                description: What a missing machine's day costs, as a multiple of
                  a held one's, when nothing can cover it.
                type:
                - number
                - 'null'
              cover_high_case:
                title: Cover high case
                description: Orders for the high case, whatever it costs.
                type:
                - boolean
                - 'null'
              min_replicas:
                title: Fewest replicas
                type:
                - integer
                - 'null'
                minimum: 0
              max_replicas:
                title: Most replicas
                description: Only for an autoscaled pool.
                type:
                - integer
                - 'null'
                minimum: 0
              protected_replicas:
                title: Protected replicas
                description: Kept for interactive work even when it is quiet, and
                  never lent to batch work.
                type:
                - integer
                - 'null'
                minimum: 0
              region:
                title: Region
                type:
                - string
                - number
                - 'null'
              use_modelled_rate:
                title: Use modelled rate
                description: Plans on the model's replica rate even where a load test
                  gives a measured one.
                type:
                - boolean
                - 'null'
              match:
                description: For hardware metrics, which carry no model label. One
                  label a line.
                type:
                - object
                - array
                - string
                - 'null'
                additionalProperties:
                  type:
                  - string
                  - number
                  - boolean
              added_on:
                title: Added on
                description: Earlier days are not charged for it, unless their traffic
                  shows that it was in use.
                type:
                - string
                - 'null'
                format: date
              effective:
                title: A change applies from
                description: Today if empty. The first version applies to all history.
                type:
                - string
                - 'null'
                format: date
              all_history:
                title: 'It was a mistake: correct it for all history'
                type:
                - boolean
                - 'null'
              archived:
                title: Archived
                description: Leaves it out of plans and lists, and keeps its history.
                type:
                - boolean
                - 'null'
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
              history:
                type:
                - array
                - 'null'
                maxItems: 2000
                items:
                  type: object
                  properties:
                    profile:
                      title: Profile
                      type:
                      - string
                      - number
                    offer:
                      title: Offer
                      description: How its machines are paid for.
                      type:
                      - string
                      - number
                      - 'null'
                    replicas:
                      title: Replicas
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    min_replicas:
                      title: Fewest replicas
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    max_replicas:
                      title: Most replicas
                      description: Only for an autoscaled pool.
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    region:
                      title: Region
                      type:
                      - string
                      - number
                      - 'null'
                    archived:
                      title: Archived
                      description: Leaves it out of plans and lists, and keeps its
                        history.
                      type:
                      - boolean
                      - 'null'
                    failure_domain:
                      title: Failure domain
                      description: Replicas that can fail together. If empty, those
                        on one machine, or none for a one-machine pool.
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    maintenance:
                      title: Maintenance
                      description: Replicas out of service for planned work.
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    protected_replicas:
                      title: Protected replicas
                      description: Kept for interactive work even when it is quiet,
                        and never lent to batch work.
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    spare_in:
                      title: Shares the spare of
                      description: A pool on the same hardware whose spare machine
                        stands in for this one's too.
                      type:
                      - string
                      - number
                      - 'null'
                    use_modelled_rate:
                      title: Use modelled rate
                      description: Plans on the model's replica rate even where a
                        load test gives a measured one.
                      type:
                      - boolean
                      - 'null'
                    effective:
                      title: A change applies from
                      description: Today if empty. The first version applies to all
                        history.
                      type:
                      - string
                      - 'null'
                      format: date
                  additionalProperties: false
            additionalProperties: false
            required:
            - name
        classes:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                title: Name
                type:
                - string
                - number
              owner:
                title: Owner
                type:
                - string
                - number
                - 'null'
              targets:
                description: 'One a line: ttft p95 <= 800ms, errors <= 1%, or 4000
                  by 06:00.'
                type:
                - array
                - string
                - number
                - 'null'
                items:
                  type:
                  - string
                  - number
              pool:
                title: Pools
                type:
                - array
                - string
                - number
                - 'null'
                items:
                  type:
                  - string
                  - number
              offer:
                title: API
                description: 'The API offer that serves it: wholly if it has no pool,
                  and else what its pools cannot hold.'
                type:
                - string
                - number
                - 'null'
              kind:
                title: Kind
                enum:
                - interactive
                - batch
                - null
              starts_at:
                title: Batch starts at
                description: When a day's work is released. Midnight if empty.
                type:
                - string
                - number
                - 'null'
              unit:
                title: Unit
                enum:
                - request
                - image
                - audio_second
                - sample
                - null
              priority:
                title: Priority
                description: The higher goes first.
                type:
                - number
                - 'null'
              shares:
                description: 'For several pools: pool = share, one a line, adding
                  up to 1.'
                type:
                - object
                - array
                - string
                - 'null'
                additionalProperties:
                  type:
                  - string
                  - number
                  - boolean
              source:
                title: Sources
                type:
                - array
                - string
                - number
                - 'null'
                items:
                  type:
                  - string
                  - number
              match:
                description: 'Prometheus labels, matched exactly, one a line: model_name
                  = meta-llama/Llama-3.1-8B-Instruct'
                type:
                - object
                - array
                - string
                - 'null'
                additionalProperties:
                  type:
                  - string
                  - number
                  - boolean
              quality_floor:
                title: Quality floor
                description: Such as gsm8k >= 0.75. Work on a release below it is
                  no service unit.
                type:
                - string
                - number
                - 'null'
              burst_ratio:
                title: Burst ratio
                description: Busiest five minutes over busiest hour. Used until five-minute
                  data shows it.
                type:
                - number
                - 'null'
              peak_to_mean:
                title: Busiest hour over daily mean
                description: For daily totals. Used until a week of hourly data shows
                  it.
                type:
                - number
                - 'null'
              input_tokens:
                title: Typical input tokens
                description: If the data has none.
                type:
                - number
                - 'null'
              output_tokens:
                title: Typical output tokens
                type:
                - number
                - 'null'
              expected_per_day:
                title: Expected requests a day
                description: For a new service. Used until there are two weeks of
                  history.
                type:
                - number
                - 'null'
              effective:
                title: A change applies from
                description: Today if empty. The first version applies to all history.
                type:
                - string
                - 'null'
                format: date
              all_history:
                title: 'It was a mistake: correct it for all history'
                type:
                - boolean
                - 'null'
              archived:
                title: Archived
                description: Leaves it out of plans and lists, and keeps its history.
                type:
                - boolean
                - 'null'
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
              history:
                type:
                - array
                - 'null'
                maxItems: 2000
                items:
                  type: object
                  properties:
                    targets:
                      description: 'One a line: ttft p95 <= 800ms, errors <= 1%, or
                        4000 by 06:00.'
                      type:
                      - array
                      - string
                      - number
                      - 'null'
                      items:
                        type:
                        - string
                        - number
                    owner:
                      title: Owner
                      type:
                      - string
                      - number
                      - 'null'
                    pool:
                      title: Pools
                      type:
                      - array
                      - string
                      - number
                      - 'null'
                      items:
                        type:
                        - string
                        - number
                    shares:
                      description: 'For several pools: pool = share, one a line, adding
                        up to 1.'
                      type:
                      - object
                      - array
                      - string
                      - 'null'
                      additionalProperties:
                        type:
                        - string
                        - number
                        - boolean
                    offer:
                      title: API
                      description: 'The API offer that serves it: wholly if it has
                        no pool, and else what its pools cannot hold.'
                      type:
                      - string
                      - number
                      - 'null'
                    archived:
                      title: Archived
                      description: Leaves it out of plans and lists, and keeps its
                        history.
                      type:
                      - boolean
                      - 'null'
                    input_tokens:
                      title: Typical input tokens
                      description: If the data has none.
                      type:
                      - number
                      - 'null'
                    output_tokens:
                      title: Typical output tokens
                      type:
                      - number
                      - 'null'
                    burst_ratio:
                      title: Burst ratio
                      description: Busiest five minutes over busiest hour. Used until
                        five-minute data shows it.
                      type:
                      - number
                      - 'null'
                    peak_to_mean:
                      title: Busiest hour over daily mean
                      description: For daily totals. Used until a week of hourly data
                        shows it.
                      type:
                      - number
                      - 'null'
                    kind:
                      title: Kind
                      enum:
                      - interactive
                      - batch
                      - null
                    starts_at:
                      title: Batch starts at
                      description: When a day's work is released. Midnight if empty.
                      type:
                      - string
                      - number
                      - 'null'
                    unit:
                      title: Unit
                      enum:
                      - request
                      - image
                      - audio_second
                      - sample
                      - null
                    effective:
                      title: A change applies from
                      description: Today if empty. The first version applies to all
                        history.
                      type:
                      - string
                      - 'null'
                      format: date
                  additionalProperties: false
            additionalProperties: false
            required:
            - name
        retention:
          type: object
          properties:
            days:
              title: Days to keep
              description: If empty, nothing expires.
              type:
              - integer
              - 'null'
              minimum: 0
          additionalProperties: false
        releases:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              pool:
                type:
                - string
                - number
              profile:
                type:
                - string
                - number
              effective:
                description: Its first day. Leave it out for a pool's first release.
                type:
                - string
                - 'null'
                format: date
              remove:
                description: Removes it.
                type:
                - boolean
                - 'null'
            additionalProperties: false
            required:
            - pool
        budgets:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              month:
                description: The first, such as 2026-11.
                type:
                - string
                - number
              months:
                description: 1, if it is left out.
                type:
                - integer
                - 'null'
                maximum: 600
                minimum: 1
              amount:
                description: For each month.
                type:
                - number
                - string
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
              currency:
                description: If it is not the installation's.
                type:
                - string
                - number
                - 'null'
              pool:
                type:
                - string
                - number
                - 'null'
              offer:
                title: Or API
                type:
                - string
                - number
                - 'null'
            additionalProperties: false
            required:
            - month
        orders:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                description: Any that no other order has, such as a purchase order's
                  number.
                type:
                - string
                - number
              pool:
                title: Pool
                description: Empty if no pool changes size.
                type:
                - string
                - number
                - 'null'
              replicas:
                title: Replicas
                description: Below 0 for replicas that retire.
                type:
                - integer
                - 'null'
              'on':
                title: Day
                description: When they serve traffic, or stop.
                type:
                - string
                format: date
              offer:
                title: Offer
                description: How it is paid for, if not as the pool is. With an API,
                  the pool's classes go to it.
                type:
                - string
                - number
                - 'null'
              machines:
                title: Machines
                description: Bought or committed to under that offer.
                type:
                - integer
                - 'null'
                minimum: 0
              region:
                title: Region
                description: Of those machines, if no pool or offer says.
                type:
                - string
                - number
                - 'null'
              status:
                enum:
                - approved
                - ordered
                - done
                - cancelled
              note:
                title: Note
                type:
                - string
                - number
                - 'null'
              delivered_on:
                description: For one that is done.
                type:
                - string
                - 'null'
                format: date
              donor:
                description: The pool that gives up machines for it.
                type:
                - string
                - number
                - 'null'
              donor_replicas:
                description: That the donor loses.
                type:
                - integer
                - 'null'
                maximum: 1000000
                minimum: 0
              takes_classes:
                description: The donor's classes go to the pool.
                type:
                - boolean
                - 'null'
              monthly_cost:
                description: As it was decided.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
              upfront:
                description: As it was decided.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
              paid_from:
                description: For a commitment that began before its delivery was recorded.
                type:
                - string
                - 'null'
                format: date
              in_offer_from:
                description: From this day the offer's own machines count these.
                type:
                - string
                - 'null'
                format: date
              in_pool_from:
                description: The pool's size that is scheduled for this day counts
                  these.
                type:
                - string
                - 'null'
                format: date
              part_of:
                description: The order of which it is a delivered part.
                type:
                - string
                - number
                - 'null'
              decision_key:
                description: The plan's decision that it carries out.
                type:
                - string
                - number
                - 'null'
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
            additionalProperties: false
            required:
            - name
        scenarios:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                title: Name
                type:
                - string
                - number
              notes:
                title: Notes
                type:
                - string
                - number
                - 'null'
              archived:
                title: Archived
                description: Leaves it out of plans and lists, and keeps its history.
                type:
                - boolean
                - 'null'
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
              of_record:
                description: Makes it the plan of record.
                type:
                - boolean
                - 'null'
              assumptions:
                type:
                - array
                - 'null'
                maxItems: 2000
                items:
                  type: object
                  properties:
                    class:
                      title: Class
                      type:
                      - string
                      - number
                    kind:
                      title: Kind
                      enum:
                      - users
                      - growth
                      - launch
                      - event
                      - context
                      - answers
                      - move
                      - retire
                    normal:
                      title: Normal
                      description: A share; a share a month for growth; requests a
                        day for a launch.
                      type:
                      - number
                    high:
                      title: High
                      description: The same in the high case.
                      type:
                      - number
                      - 'null'
                    starts_on:
                      title: Starts on
                      type:
                      - string
                      format: date
                    ends_on:
                      title: Ends on
                      description: The last day of an event or a growth rate. Other
                        kinds build up to it, if it is given.
                      type:
                      - string
                      - 'null'
                      format: date
                    owner:
                      title: Owner
                      description: Who answers for it.
                      type:
                      - string
                      - number
                    reason:
                      title: Reason
                      type:
                      - string
                      - number
                    yearly:
                      title: Comes back every year
                      type:
                      - boolean
                      - 'null'
                    to_pool:
                      title: To pool
                      description: 'For a move: the pool that runs the other model.'
                      type:
                      - string
                      - number
                      - 'null'
                  additionalProperties: false
                  required:
                  - class
                  - kind
                  - starts_on
            additionalProperties: false
            required:
            - name
        excluded_days:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              class:
                title: Class
                description: Every class if empty.
                type:
                - string
                - number
                - 'null'
              first_day:
                title: First day
                type:
                - string
                format: date
              last_day:
                title: Last day
                type:
                - string
                format: date
              reason:
                title: Reason
                type:
                - string
                - number
              remove:
                description: Removes it.
                type:
                - boolean
                - 'null'
            additionalProperties: false
            required:
            - first_day
        training_goals:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              class:
                title: Class
                type:
                - string
                - number
              score:
                title: Score to reach
                description: Such as gsm8k 0.80 for release 7.
                type:
                - string
                - number
              samples:
                title: Samples
                description: How many it takes to reach that score.
                type:
                - integer
                maximum: 9223372036854775807
                minimum: -9223372036854775808
              started_on:
                title: Counted from
                description: The class's samples since this day count as done.
                type:
                - string
                - 'null'
                format: date
              remove:
                description: Removes it.
                type:
                - boolean
                - 'null'
            additionalProperties: false
            required:
            - class
        sites:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                title: Name
                description: Pools and owned machines whose region has this name are
                  at the site.
                type:
                - string
                - number
              classes:
                description: Those that run there.
                type:
                - array
                - string
                - number
                - 'null'
                items:
                  type:
                  - string
                  - number
              count:
                title: Sites like it
                description: Demand is split evenly between them.
                type:
                - integer
                minimum: 0
              max_watts:
                title: Power limit (W)
                description: For new machines at one site.
                type:
                - integer
                - 'null'
                minimum: 0
              no_gpu:
                title: No GPU
                type:
                - boolean
                - 'null'
              data_stays:
                title: Data may not leave
                type:
                - boolean
                - 'null'
              escalated_share:
                title: Share escalated to the centre
                description: 0.1 is 10% of requests.
                type:
                - number
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
              remove:
                description: Removes it.
                type:
                - boolean
                - 'null'
            additionalProperties: false
            required:
            - name
        exchange_rates:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              currency:
                title: Currency
                description: Of the invoice, such as EUR.
                type:
                - string
                - number
              rate:
                title: Rate
                description: What one unit of it is in the installation's currency.
                type:
                - number
                - string
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
              since:
                title: Applies from
                description: For invoices of this month and later.
                type:
                - string
                format: date
              remove:
                description: Removes it.
                type:
                - boolean
                - 'null'
            additionalProperties: false
            required:
            - currency
            - since
        invoice_rules:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              pool:
                type:
                - string
                - number
                - 'null'
              offer:
                title: Or API
                type:
                - string
                - number
                - 'null'
              field:
                title: Match by
                enum:
                - tag
                - resource
                - sku
                - description
                - service
                - sub_account
              tag:
                title: Tag name
                type:
                - string
                - number
                - 'null'
              value:
                title: Value
                description: Case does not matter. End it with * to match the start.
                type:
                - string
                - number
              hours:
                title: Its hours are
                enum:
                - machine
                - device
                - none
              remove:
                description: Removes it.
                type:
                - boolean
                - 'null'
            additionalProperties: false
            required:
            - value
        cost_settings:
          type: object
          properties:
            fiscal_year_starts:
              title: Fiscal year starts in
              enum:
              - 1
              - 2
              - 3
              - 4
              - 5
              - 6
              - 7
              - 8
              - 9
              - 10
              - 11
              - 12
            output_weight:
              title: Cost of an output token, in input tokens
              description: Shares a pool's cost between classes and tenants, and between
                input and output.
              type:
              - number
          additionalProperties: false
        trigger_rules:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                type:
                - string
                - number
              owner:
                type:
                - string
                - number
                - 'null'
              metric:
                enum:
                - in_target_share
                - error_share
                - deadline_share
                - ttft_p95
                - ttft_p99
                - ttft_p50
                - ttft_mean
                - tpot_p95
                - tpot_p99
                - tpot_p50
                - tpot_mean
                - itl_p95
                - itl_p99
                - itl_p50
                - itl_mean
                - e2e_p95
                - e2e_p99
                - e2e_p50
                - e2e_mean
                - queue_p95
                - queue_p99
                - queue_p50
                - queue_mean
                - request_rate
                - input_tokens_mean
                - output_tokens_mean
                - cost_per_thousand_units
                - spend_per_month
                - machine_hour_cost
                - peak_use
                - replicas_needed
                - unhealthy_devices
                - drifted_aspects
                - replicas
                - starts
                - running
                - waiting
                - waiting_max
                - running_busiest
                - kv_use
                - cache_hit
                - preemptions
                - gpus
                - gpu_use
                - gpu_memory_busy
                - gpu_memory_use
                - gpu_watts
                - gpu_temperature_c
                - gpu_clock_mhz
                - gpu_throttled
                - gpu_errors
                - interconnect_bytes_per_s
                - cpu_use
                - cpu_cores
                - cpu_throttled
                - cpu_watts
                - memory_use
                - disk_busy
                - disk_bytes_per_s
                - storage_use
                - network_bytes_per_s
              class:
                type:
                - string
                - number
                - 'null'
              pool:
                type:
                - string
                - number
                - 'null'
              side:
                title: Fires when it is
                enum:
                - above
                - below
              threshold:
                description: With its unit, such as 800ms, 99% or 12.
                type:
                - string
                - number
              window_days:
                title: Over the last (days)
                type:
                - integer
                - 'null'
                maximum: 92
                minimum: 1
              paused:
                type:
                - boolean
                - 'null'
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
              remove:
                description: Removes it.
                type:
                - boolean
                - 'null'
            additionalProperties: false
            required:
            - name
        review_settings:
          type: object
          properties:
            day:
              title: Day of the month
              description: Last month's review is drafted on this day. A shorter month
                uses its last.
              type:
              - integer
              maximum: 31
              minimum: 1
            hour:
              description: 0 to 23. Triggers are checked daily at it too.
              type:
              - integer
              maximum: 23
              minimum: 0
            timezone:
              title: Time zone
              description: If empty, the installation's.
              type:
              - string
              - number
              - 'null'
            owner:
              title: Chair
              description: Owns whatever has no other owner.
              type:
              - string
              - number
              - 'null'
            service_owner:
              type:
              - string
              - number
              - 'null'
            infrastructure_owner:
              type:
              - string
              - number
              - 'null'
            finance_owner:
              type:
              - string
              - number
              - 'null'
            recipients:
              description: They get each approved report.
              type:
              - array
              - string
              - number
              - 'null'
              items:
                type:
                - string
                - number
          additionalProperties: false
      additionalProperties: false
    SetupFileRequest:
      type: object
      properties:
        currency:
          title: Currency
          description: A three-letter code, such as USD or EUR.
          type:
          - string
          - number
        timezone:
          title: Time zone
          description: Days, and times without an offset, follow it. For example Europe/Berlin.
          type:
          - string
          - number
        sources:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                title: Name
                type:
                - string
                - number
              url:
                title: Address
                description: 'With any path prefix: http://127.0.0.1:9090, or https://mimir.example.com/prometheus.'
                type:
                - string
                - number
              cloud:
                title: Cloud
                description: Signs in with this machine's identity there. A managed
                  service's own address needs no choice.
                enum:
                - google
                - amazon
                - azure
                - null
              token_env:
                title: Bearer token variable
                description: The environment variable that holds the token, such as
                  LOADLINE_SECRET_PROD.
                type:
                - string
                - number
                - 'null'
              username:
                title: Username
                description: For basic authentication.
                type:
                - string
                - number
                - 'null'
              password_env:
                title: Password variable
                description: The environment variable that holds the password.
                type:
                - string
                - number
                - 'null'
              tenant:
                title: Tenant
                description: For Mimir or Thanos.
                type:
                - string
                - number
                - 'null'
              tenant_header:
                title: Tenant header
                description: Thanos uses THANOS-TENANT.
                type:
                - string
                - number
                - 'null'
              ca_file:
                title: CA file
                description: The path of a PEM file, on every machine that runs Loadline.
                type:
                - string
                - number
                - 'null'
              cert_file:
                title: Client certificate
                description: The path of a PEM file, if the server asks for one.
                type:
                - string
                - number
                - 'null'
              key_file:
                title: Client key
                description: The path of its key, unless the same file holds it.
                type:
                - string
                - number
                - 'null'
              timeout_s:
                title: Timeout (seconds)
                description: For one query.
                type:
                - integer
                - 'null'
                minimum: 0
              metrics:
                title: Your own metrics
                description: 'Only for a runtime that is not known, one a line: completed
                  = images_total{status="ok"}'
                type:
                - object
                - array
                - string
                - 'null'
                additionalProperties:
                  type:
                  - string
                  - number
                  - boolean
              archived:
                title: Archived
                description: Leaves it out of plans and lists, and keeps its history.
                type:
                - boolean
                - 'null'
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
            additionalProperties: false
            required:
            - name
        hardware:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                title: Name
                type:
                - string
                - number
              kind:
                title: Kind
                enum:
                - gpu
                - cpu
                - null
              devices:
                title: Devices
                description: GPUs in one machine. 1 for a CPU server.
                type:
                - integer
                - 'null'
                minimum: 0
              memory_gb:
                title: Memory per device (GB)
                type:
                - number
                - 'null'
              device:
                title: Device type
                description: Such as H100 or Xeon, if the name does not say.
                type:
                - string
                - number
                - 'null'
              bandwidth_gb_s:
                title: Memory bandwidth (GB/s)
                description: Of one device. For estimates, in place of what is usual
                  for its type.
                type:
                - number
                - 'null'
              tflops:
                title: 16-bit TFLOPS
                description: Likewise, without sparsity.
                type:
                - number
                - 'null'
              cores:
                title: CPU cores
                description: 'Likewise: a CPU''s physical cores.'
                type:
                - integer
                - 'null'
                minimum: 0
              effective:
                title: A change applies from
                description: Today if empty. The first version applies to all history.
                type:
                - string
                - 'null'
                format: date
              all_history:
                title: 'It was a mistake: correct it for all history'
                type:
                - boolean
                - 'null'
              archived:
                title: Archived
                description: Leaves it out of plans and lists, and keeps its history.
                type:
                - boolean
                - 'null'
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
              history:
                type:
                - array
                - 'null'
                maxItems: 2000
                items:
                  type: object
                  properties:
                    devices:
                      title: Devices
                      description: GPUs in one machine. 1 for a CPU server.
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    effective:
                      title: A change applies from
                      description: Today if empty. The first version applies to all
                        history.
                      type:
                      - string
                      - 'null'
                      format: date
                  additionalProperties: false
            additionalProperties: false
            required:
            - name
        offers:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                title: Name
                type:
                - string
                - number
              hardware:
                title: Hardware
                description: Leave empty for an API.
                type:
                - string
                - number
                - 'null'
              model:
                title: Model
                description: 'For an API: the model that it serves.'
                type:
                - string
                - number
                - 'null'
              substitute:
                title: Open substitute
                description: 'For a closed model: the open one that could replace
                  it.'
                type:
                - string
                - number
                - 'null'
              ttft_p95_s:
                title: Time to first token, p95 (s)
                description: 'For an API: as you measured it. Without it the API is
                  marked unverified.'
                type:
                - number
                - 'null'
              tpot_p95_s:
                title: Time per output token, p95 (s)
                description: 'For an API: as you measured it. Without it the API is
                  marked unverified.'
                type:
                - number
                - 'null'
              lead_days:
                title: Lead time (days)
                description: From order to serving traffic.
                type:
                - integer
                - 'null'
                minimum: 0
              region:
                title: Region
                type:
                - string
                - number
                - 'null'
              spot:
                title: Spot
                description: The provider can take the machines back at any time.
                type:
                - boolean
                - 'null'
              term_months:
                title: Commitment (months)
                type:
                - integer
                - 'null'
                minimum: 0
              starts_on:
                title: Held from
                description: The first day on which its machines are paid for.
                type:
                - string
                - 'null'
                format: date
              ends_on:
                title: Commitment ends on
                type:
                - string
                - 'null'
                format: date
              already_owned:
                title: Already owned
                description: It then costs only what running it adds.
                type:
                - boolean
                - 'null'
              card_only:
                title: A card for an existing server
                description: The server's chassis and space are not counted.
                type:
                - boolean
                - 'null'
              machines:
                title: Machines
                description: How many you own or have committed to. For a card, the
                  servers that can take one.
                type:
                - integer
                - 'null'
                minimum: 0
              idle_hours:
                title: Idle hours
                description: 'For owned machines that have other work: when they are
                  free, such as 22:00-06:00.'
                type:
                - string
                - number
                - 'null'
              added_on:
                title: Added on
                description: Earlier days are not charged for it, unless their traffic
                  shows that it was in use.
                type:
                - string
                - 'null'
                format: date
              per_hour:
                title: Rent per hour
                description: For the whole machine.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              purchase:
                title: Purchase price
                description: The whole machine, or its cards if the chassis is stated
                  apart.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              chassis:
                title: Chassis price
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              life_months:
                title: Life (months)
                type:
                - integer
                - 'null'
                minimum: 0
                maximum: 600
              resale:
                title: Resale value
                description: At the end of its life.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              cost_of_capital:
                title: Cost of capital
                description: 'A year, as a share: 0.08 is 8%.'
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 1
              spares:
                title: Spares
                description: 'As a share of the purchase and chassis prices: 0.05
                  is 5%.'
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 1
              electrical_work:
                title: Electrical work
                description: Paid once, and spread over the machine's life.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              watts:
                title: Power (W)
                description: The whole machine's mean draw.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 10000000
              host_watts:
                title: Power without the GPUs (W)
                description: Added to the GPUs' draw where that is measured.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 10000000
              pue:
                title: PUE
                description: 1 if empty.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 1
                maximum: 10
              per_kwh:
                title: Price per kWh
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 1000000
              space_per_month:
                title: Space per month
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              support_per_month:
                title: Support per month
                description: Contracts, licences and driver upkeep.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              staff_per_month:
                title: Staff per month
                description: One machine's share.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              per_month:
                title: Other cost per month
                description: Or space, support and staff in one figure.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              per_million_input:
                title: Per million input tokens
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              per_million_cached:
                title: Per million cached input tokens
                description: The input price if empty.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              per_million_output:
                title: Per million output tokens
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 100000000000
              currency:
                title: Currency
                description: Of these prices. The installation's if empty.
                type:
                - string
                - number
                - 'null'
              exchange_rate:
                title: Exchange rate
                description: What one unit of that currency is in the installation's.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
                maximum: 1000000
              source:
                title: Price source
                description: A quote, a contract or a list.
                type:
                - string
                - number
                - 'null'
              priced_on:
                title: Price seen on
                type:
                - string
                - 'null'
                format: date
              effective:
                title: A change applies from
                description: Today if empty. The first version applies to all history.
                type:
                - string
                - 'null'
                format: date
              all_history:
                title: 'It was a mistake: correct it for all history'
                type:
                - boolean
                - 'null'
              archived:
                title: Archived
                description: Leaves it out of plans and lists, and keeps its history.
                type:
                - boolean
                - 'null'
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
              history:
                type:
                - array
                - 'null'
                maxItems: 2000
                items:
                  type: object
                  properties:
                    per_hour:
                      title: Rent per hour
                      description: For the whole machine.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    purchase:
                      title: Purchase price
                      description: The whole machine, or its cards if the chassis
                        is stated apart.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    chassis:
                      title: Chassis price
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    life_months:
                      title: Life (months)
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                      maximum: 600
                    resale:
                      title: Resale value
                      description: At the end of its life.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    cost_of_capital:
                      title: Cost of capital
                      description: 'A year, as a share: 0.08 is 8%.'
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 1
                    spares:
                      title: Spares
                      description: 'As a share of the purchase and chassis prices:
                        0.05 is 5%.'
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 1
                    electrical_work:
                      title: Electrical work
                      description: Paid once, and spread over the machine's life.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    watts:
                      title: Power (W)
                      description: The whole machine's mean draw.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 10000000
                    host_watts:
                      title: Power without the GPUs (W)
                      description: Added to the GPUs' draw where that is measured.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 10000000
                    pue:
                      title: PUE
                      description: 1 if empty.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 1
                      maximum: 10
                    per_kwh:
                      title: Price per kWh
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 1000000
                    space_per_month:
                      title: Space per month
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    support_per_month:
                      title: Support per month
                      description: Contracts, licences and driver upkeep.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    staff_per_month:
                      title: Staff per month
                      description: One machine's share.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    per_month:
                      title: Other cost per month
                      description: Or space, support and staff in one figure.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    per_million_input:
                      title: Per million input tokens
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    per_million_cached:
                      title: Per million cached input tokens
                      description: The input price if empty.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    per_million_output:
                      title: Per million output tokens
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 100000000000
                    currency:
                      title: Currency
                      description: Of these prices. The installation's if empty.
                      type:
                      - string
                      - number
                      - 'null'
                    exchange_rate:
                      title: Exchange rate
                      description: What one unit of that currency is in the installation's.
                      type:
                      - number
                      - string
                      - 'null'
                      pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                      minimum: 0
                      maximum: 1000000
                    source:
                      title: Price source
                      description: A quote, a contract or a list.
                      type:
                      - string
                      - number
                      - 'null'
                    priced_on:
                      title: Price seen on
                      type:
                      - string
                      - 'null'
                      format: date
                    machines:
                      title: Machines
                      description: How many you own or have committed to. For a card,
                        the servers that can take one.
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    starts_on:
                      title: Held from
                      description: The first day on which its machines are paid for.
                      type:
                      - string
                      - 'null'
                      format: date
                    ends_on:
                      title: Commitment ends on
                      type:
                      - string
                      - 'null'
                      format: date
                    term_months:
                      title: Commitment (months)
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    hardware:
                      title: Hardware
                      description: Leave empty for an API.
                      type:
                      - string
                      - number
                      - 'null'
                    region:
                      title: Region
                      type:
                      - string
                      - number
                      - 'null'
                    spot:
                      title: Spot
                      description: The provider can take the machines back at any
                        time.
                      type:
                      - boolean
                      - 'null'
                    already_owned:
                      title: Already owned
                      description: It then costs only what running it adds.
                      type:
                      - boolean
                      - 'null'
                    card_only:
                      title: A card for an existing server
                      description: The server's chassis and space are not counted.
                      type:
                      - boolean
                      - 'null'
                    idle_hours:
                      title: Idle hours
                      description: 'For owned machines that have other work: when
                        they are free, such as 22:00-06:00.'
                      type:
                      - string
                      - number
                      - 'null'
                    archived:
                      title: Archived
                      description: Leaves it out of plans and lists, and keeps its
                        history.
                      type:
                      - boolean
                      - 'null'
                    effective:
                      title: A change applies from
                      description: Today if empty. The first version applies to all
                        history.
                      type:
                      - string
                      - 'null'
                      format: date
                  additionalProperties: false
            additionalProperties: false
            required:
            - name
        profiles:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                title: Name
                type:
                - string
                - number
              model:
                title: Model
                description: Profiles and API offers of one model are compared.
                type:
                - string
                - number
              model_aliases:
                title: Other names of the model
                description: What load tests call it, one a line.
                type:
                - array
                - string
                - number
                - 'null'
                items:
                  type:
                  - string
                  - number
              hardware:
                title: Hardware
                type:
                - string
                - number
              devices:
                title: Devices per replica
                type:
                - integer
                - 'null'
                minimum: 0
              runtime:
                title: Runtime
                description: With its version, such as vllm 0.11.0.
                type:
                - string
                - number
                - 'null'
              precision:
                title: Precision
                description: Such as bf16 or fp8.
                type:
                - string
                - number
                - 'null'
              max_batch:
                title: Batch limit
                description: vLLM's --max-num-seqs.
                type:
                - integer
                - 'null'
                minimum: 0
              token_budget:
                title: Token budget
                description: 'Tokens in one step: --max-num-batched-tokens.'
                type:
                - integer
                - 'null'
                minimum: 0
              kv_tokens:
                title: KV cache (tokens)
                description: Estimated if empty.
                type:
                - integer
                - 'null'
                minimum: 0
              config:
                title: config.json
                description: Its text, for a model that the calculator does not know
                  by name.
                type:
                - string
                - number
                - 'null'
              parameters_b:
                title: Parameters (billions)
                description: For estimates, if the model's name does not say. The
                  calculator reads it from a config.json.
                type:
                - number
                - 'null'
              active_parameters_b:
                title: Active parameters (billions)
                description: Those used for each token, in a mixture of experts.
                type:
                - number
                - 'null'
              kv_kb_per_token:
                title: KV cache (kB a token)
                type:
                - number
                - 'null'
              settings:
                description: 'The runtime''s, one a line: enable_prefix_caching =
                  true'
                type:
                - object
                - array
                - string
                - 'null'
                additionalProperties:
                  type:
                  - string
                  - number
                  - boolean
              effective:
                title: A change applies from
                description: Today if empty. The first version applies to all history.
                type:
                - string
                - 'null'
                format: date
              all_history:
                title: 'It was a mistake: correct it for all history'
                type:
                - boolean
                - 'null'
              archived:
                title: Archived
                description: Leaves it out of plans and lists, and keeps its history.
                type:
                - boolean
                - 'null'
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
              history:
                type:
                - array
                - 'null'
                maxItems: 2000
                items:
                  type: object
                  properties:
                    hardware:
                      title: Hardware
                      type:
                      - string
                      - number
                    devices:
                      title: Devices per replica
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    runtime:
                      title: Runtime
                      description: With its version, such as vllm 0.11.0.
                      type:
                      - string
                      - number
                      - 'null'
                    max_batch:
                      title: Batch limit
                      description: vLLM's --max-num-seqs.
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    token_budget:
                      title: Token budget
                      description: 'Tokens in one step: --max-num-batched-tokens.'
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    kv_tokens:
                      title: KV cache (tokens)
                      description: Estimated if empty.
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    settings:
                      description: 'The runtime''s, one a line: enable_prefix_caching
                        = true'
                      type:
                      - object
                      - array
                      - string
                      - 'null'
                      additionalProperties:
                        type:
                        - string
                        - number
                        - boolean
                    effective:
                      title: A change applies from
                      description: Today if empty. The first version applies to all
                        history.
                      type:
                      - string
                      - 'null'
                      format: date
                  additionalProperties: false
            additionalProperties: false
            required:
            - name
        pools:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                title: Name
                type:
                - string
                - number
              profile:
                title: Profile
                type:
                - string
                - number
              offer:
                title: Offer
                description: How its machines are paid for.
                type:
                - string
                - number
                - 'null'
              replicas:
                title: Replicas
                type:
                - integer
                - 'null'
                minimum: 0
              failure_domain:
                title: Failure domain
                description: Replicas that can fail together. If empty, those on one
                  machine, or none for a one-machine pool.
                type:
                - integer
                - 'null'
                minimum: 0
              maintenance:
                title: Maintenance
                description: Replicas out of service for planned work.
                type:
                - integer
                - 'null'
                minimum: 0
              spare_in:
                title: Shares the spare of
                description: A pool on the same hardware whose spare machine stands
                  in for this one's too.
                type:
                - string
                - number
                - 'null'
              shortfall_cost:
                title: Shortfall cost
                description: What a missing machine's day costs, as a multiple of
                  a held one's, when nothing can cover it.
                type:
                - number
                - 'null'
              cover_high_case:
                title: Cover high case
                description: Orders for the high case, whatever it costs.
                type:
                - boolean
                - 'null'
              min_replicas:
                title: Fewest replicas
                type:
                - integer
                - 'null'
                minimum: 0
              max_replicas:
                title: Most replicas
                description: Only for an autoscaled pool.
                type:
                - integer
                - 'null'
                minimum: 0
              protected_replicas:
                title: Protected replicas
                description: Kept for interactive work even when it is quiet, and
                  never lent to batch work.
                type:
                - integer
                - 'null'
                minimum: 0
              region:
                title: Region
                type:
                - string
                - number
                - 'null'
              use_modelled_rate:
                title: Use modelled rate
                description: Plans on the model's replica rate even where a load test
                  gives a measured one.
                type:
                - boolean
                - 'null'
              match:
                description: For hardware metrics, which carry no model label. One
                  label a line.
                type:
                - object
                - array
                - string
                - 'null'
                additionalProperties:
                  type:
                  - string
                  - number
                  - boolean
              added_on:
                title: Added on
                description: Earlier days are not charged for it, unless their traffic
                  shows that it was in use.
                type:
                - string
                - 'null'
                format: date
              effective:
                title: A change applies from
                description: Today if empty. The first version applies to all history.
                type:
                - string
                - 'null'
                format: date
              all_history:
                title: 'It was a mistake: correct it for all history'
                type:
                - boolean
                - 'null'
              archived:
                title: Archived
                description: Leaves it out of plans and lists, and keeps its history.
                type:
                - boolean
                - 'null'
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
              history:
                type:
                - array
                - 'null'
                maxItems: 2000
                items:
                  type: object
                  properties:
                    profile:
                      title: Profile
                      type:
                      - string
                      - number
                    offer:
                      title: Offer
                      description: How its machines are paid for.
                      type:
                      - string
                      - number
                      - 'null'
                    replicas:
                      title: Replicas
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    min_replicas:
                      title: Fewest replicas
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    max_replicas:
                      title: Most replicas
                      description: Only for an autoscaled pool.
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    region:
                      title: Region
                      type:
                      - string
                      - number
                      - 'null'
                    archived:
                      title: Archived
                      description: Leaves it out of plans and lists, and keeps its
                        history.
                      type:
                      - boolean
                      - 'null'
                    failure_domain:
                      title: Failure domain
                      description: Replicas that can fail together. If empty, those
                        on one machine, or none for a one-machine pool.
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    maintenance:
                      title: Maintenance
                      description: Replicas out of service for planned work.
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    protected_replicas:
                      title: Protected replicas
                      description: Kept for interactive work even when it is quiet,
                        and never lent to batch work.
                      type:
                      - integer
                      - 'null'
                      minimum: 0
                    spare_in:
                      title: Shares the spare of
                      description: A pool on the same hardware whose spare machine
                        stands in for this one's too.
                      type:
                      - string
                      - number
                      - 'null'
                    use_modelled_rate:
                      title: Use modelled rate
                      description: Plans on the model's replica rate even where a
                        load test gives a measured one.
                      type:
                      - boolean
                      - 'null'
                    effective:
                      title: A change applies from
                      description: Today if empty. The first version applies to all
                        history.
                      type:
                      - string
                      - 'null'
                      format: date
                  additionalProperties: false
            additionalProperties: false
            required:
            - name
        classes:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                title: Name
                type:
                - string
                - number
              owner:
                title: Owner
                type:
                - string
                - number
                - 'null'
              targets:
                description: 'One a line: ttft p95 <= 800ms, errors <= 1%, or 4000
                  by 06:00.'
                type:
                - array
                - string
                - number
                - 'null'
                items:
                  type:
                  - string
                  - number
              pool:
                title: Pools
                type:
                - array
                - string
                - number
                - 'null'
                items:
                  type:
                  - string
                  - number
              offer:
                title: API
                description: 'The API offer that serves it: wholly if it has no pool,
                  and else what its pools cannot hold.'
                type:
                - string
                - number
                - 'null'
              kind:
                title: Kind
                enum:
                - interactive
                - batch
                - null
              starts_at:
                title: Batch starts at
                description: When a day's work is released. Midnight if empty.
                type:
                - string
                - number
                - 'null'
              unit:
                title: Unit
                enum:
                - request
                - image
                - audio_second
                - sample
                - null
              priority:
                title: Priority
                description: The higher goes first.
                type:
                - number
                - 'null'
              shares:
                description: 'For several pools: pool = share, one a line, adding
                  up to 1.'
                type:
                - object
                - array
                - string
                - 'null'
                additionalProperties:
                  type:
                  - string
                  - number
                  - boolean
              source:
                title: Sources
                type:
                - array
                - string
                - number
                - 'null'
                items:
                  type:
                  - string
                  - number
              match:
                description: 'Prometheus labels, matched exactly, one a line: model_name
                  = meta-llama/Llama-3.1-8B-Instruct'
                type:
                - object
                - array
                - string
                - 'null'
                additionalProperties:
                  type:
                  - string
                  - number
                  - boolean
              quality_floor:
                title: Quality floor
                description: Such as gsm8k >= 0.75. Work on a release below it is
                  no service unit.
                type:
                - string
                - number
                - 'null'
              burst_ratio:
                title: Burst ratio
                description: Busiest five minutes over busiest hour. Used until five-minute
                  data shows it.
                type:
                - number
                - 'null'
              peak_to_mean:
                title: Busiest hour over daily mean
                description: For daily totals. Used until a week of hourly data shows
                  it.
                type:
                - number
                - 'null'
              input_tokens:
                title: Typical input tokens
                description: If the data has none.
                type:
                - number
                - 'null'
              output_tokens:
                title: Typical output tokens
                type:
                - number
                - 'null'
              expected_per_day:
                title: Expected requests a day
                description: For a new service. Used until there are two weeks of
                  history.
                type:
                - number
                - 'null'
              effective:
                title: A change applies from
                description: Today if empty. The first version applies to all history.
                type:
                - string
                - 'null'
                format: date
              all_history:
                title: 'It was a mistake: correct it for all history'
                type:
                - boolean
                - 'null'
              archived:
                title: Archived
                description: Leaves it out of plans and lists, and keeps its history.
                type:
                - boolean
                - 'null'
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
              history:
                type:
                - array
                - 'null'
                maxItems: 2000
                items:
                  type: object
                  properties:
                    targets:
                      description: 'One a line: ttft p95 <= 800ms, errors <= 1%, or
                        4000 by 06:00.'
                      type:
                      - array
                      - string
                      - number
                      - 'null'
                      items:
                        type:
                        - string
                        - number
                    owner:
                      title: Owner
                      type:
                      - string
                      - number
                      - 'null'
                    pool:
                      title: Pools
                      type:
                      - array
                      - string
                      - number
                      - 'null'
                      items:
                        type:
                        - string
                        - number
                    shares:
                      description: 'For several pools: pool = share, one a line, adding
                        up to 1.'
                      type:
                      - object
                      - array
                      - string
                      - 'null'
                      additionalProperties:
                        type:
                        - string
                        - number
                        - boolean
                    offer:
                      title: API
                      description: 'The API offer that serves it: wholly if it has
                        no pool, and else what its pools cannot hold.'
                      type:
                      - string
                      - number
                      - 'null'
                    archived:
                      title: Archived
                      description: Leaves it out of plans and lists, and keeps its
                        history.
                      type:
                      - boolean
                      - 'null'
                    input_tokens:
                      title: Typical input tokens
                      description: If the data has none.
                      type:
                      - number
                      - 'null'
                    output_tokens:
                      title: Typical output tokens
                      type:
                      - number
                      - 'null'
                    burst_ratio:
                      title: Burst ratio
                      description: Busiest five minutes over busiest hour. Used until
                        five-minute data shows it.
                      type:
                      - number
                      - 'null'
                    peak_to_mean:
                      title: Busiest hour over daily mean
                      description: For daily totals. Used until a week of hourly data
                        shows it.
                      type:
                      - number
                      - 'null'
                    kind:
                      title: Kind
                      enum:
                      - interactive
                      - batch
                      - null
                    starts_at:
                      title: Batch starts at
                      description: When a day's work is released. Midnight if empty.
                      type:
                      - string
                      - number
                      - 'null'
                    unit:
                      title: Unit
                      enum:
                      - request
                      - image
                      - audio_second
                      - sample
                      - null
                    effective:
                      title: A change applies from
                      description: Today if empty. The first version applies to all
                        history.
                      type:
                      - string
                      - 'null'
                      format: date
                  additionalProperties: false
            additionalProperties: false
            required:
            - name
        retention:
          type: object
          properties:
            days:
              title: Days to keep
              description: If empty, nothing expires.
              type:
              - integer
              - 'null'
              minimum: 0
          additionalProperties: false
        releases:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              pool:
                type:
                - string
                - number
              profile:
                type:
                - string
                - number
              effective:
                description: Its first day. Leave it out for a pool's first release.
                type:
                - string
                - 'null'
                format: date
              remove:
                description: Removes it.
                type:
                - boolean
                - 'null'
            additionalProperties: false
            required:
            - pool
        budgets:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              month:
                description: The first, such as 2026-11.
                type:
                - string
                - number
              months:
                description: 1, if it is left out.
                type:
                - integer
                - 'null'
                maximum: 600
                minimum: 1
              amount:
                description: For each month.
                type:
                - number
                - string
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
                minimum: 0
              currency:
                description: If it is not the installation's.
                type:
                - string
                - number
                - 'null'
              pool:
                type:
                - string
                - number
                - 'null'
              offer:
                title: Or API
                type:
                - string
                - number
                - 'null'
            additionalProperties: false
            required:
            - month
        orders:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                description: Any that no other order has, such as a purchase order's
                  number.
                type:
                - string
                - number
              pool:
                title: Pool
                description: Empty if no pool changes size.
                type:
                - string
                - number
                - 'null'
              replicas:
                title: Replicas
                description: Below 0 for replicas that retire.
                type:
                - integer
                - 'null'
              'on':
                title: Day
                description: When they serve traffic, or stop.
                type:
                - string
                format: date
              offer:
                title: Offer
                description: How it is paid for, if not as the pool is. With an API,
                  the pool's classes go to it.
                type:
                - string
                - number
                - 'null'
              machines:
                title: Machines
                description: Bought or committed to under that offer.
                type:
                - integer
                - 'null'
                minimum: 0
              region:
                title: Region
                description: Of those machines, if no pool or offer says.
                type:
                - string
                - number
                - 'null'
              status:
                enum:
                - approved
                - ordered
                - done
                - cancelled
              note:
                title: Note
                type:
                - string
                - number
                - 'null'
              delivered_on:
                description: For one that is done.
                type:
                - string
                - 'null'
                format: date
              donor:
                description: The pool that gives up machines for it.
                type:
                - string
                - number
                - 'null'
              donor_replicas:
                description: That the donor loses.
                type:
                - integer
                - 'null'
                maximum: 1000000
                minimum: 0
              takes_classes:
                description: The donor's classes go to the pool.
                type:
                - boolean
                - 'null'
              monthly_cost:
                description: As it was decided.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
              upfront:
                description: As it was decided.
                type:
                - number
                - string
                - 'null'
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
              paid_from:
                description: For a commitment that began before its delivery was recorded.
                type:
                - string
                - 'null'
                format: date
              in_offer_from:
                description: From this day the offer's own machines count these.
                type:
                - string
                - 'null'
                format: date
              in_pool_from:
                description: The pool's size that is scheduled for this day counts
                  these.
                type:
                - string
                - 'null'
                format: date
              part_of:
                description: The order of which it is a delivered part.
                type:
                - string
                - number
                - 'null'
              decision_key:
                description: The plan's decision that it carries out.
                type:
                - string
                - number
                - 'null'
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
            additionalProperties: false
            required:
            - name
        scenarios:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                title: Name
                type:
                - string
                - number
              notes:
                title: Notes
                type:
                - string
                - number
                - 'null'
              archived:
                title: Archived
                description: Leaves it out of plans and lists, and keeps its history.
                type:
                - boolean
                - 'null'
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
              of_record:
                description: Makes it the plan of record.
                type:
                - boolean
                - 'null'
              assumptions:
                type:
                - array
                - 'null'
                maxItems: 2000
                items:
                  type: object
                  properties:
                    class:
                      title: Class
                      type:
                      - string
                      - number
                    kind:
                      title: Kind
                      enum:
                      - users
                      - growth
                      - launch
                      - event
                      - context
                      - answers
                      - move
                      - retire
                    normal:
                      title: Normal
                      description: A share; a share a month for growth; requests a
                        day for a launch.
                      type:
                      - number
                    high:
                      title: High
                      description: The same in the high case.
                      type:
                      - number
                      - 'null'
                    starts_on:
                      title: Starts on
                      type:
                      - string
                      format: date
                    ends_on:
                      title: Ends on
                      description: The last day of an event or a growth rate. Other
                        kinds build up to it, if it is given.
                      type:
                      - string
                      - 'null'
                      format: date
                    owner:
                      title: Owner
                      description: Who answers for it.
                      type:
                      - string
                      - number
                    reason:
                      title: Reason
                      type:
                      - string
                      - number
                    yearly:
                      title: Comes back every year
                      type:
                      - boolean
                      - 'null'
                    to_pool:
                      title: To pool
                      description: 'For a move: the pool that runs the other model.'
                      type:
                      - string
                      - number
                      - 'null'
                  additionalProperties: false
                  required:
                  - class
                  - kind
                  - starts_on
            additionalProperties: false
            required:
            - name
        excluded_days:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              class:
                title: Class
                description: Every class if empty.
                type:
                - string
                - number
                - 'null'
              first_day:
                title: First day
                type:
                - string
                format: date
              last_day:
                title: Last day
                type:
                - string
                format: date
              reason:
                title: Reason
                type:
                - string
                - number
              remove:
                description: Removes it.
                type:
                - boolean
                - 'null'
            additionalProperties: false
            required:
            - first_day
        training_goals:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              class:
                title: Class
                type:
                - string
                - number
              score:
                title: Score to reach
                description: Such as gsm8k 0.80 for release 7.
                type:
                - string
                - number
              samples:
                title: Samples
                description: How many it takes to reach that score.
                type:
                - integer
                maximum: 9223372036854775807
                minimum: -9223372036854775808
              started_on:
                title: Counted from
                description: The class's samples since this day count as done.
                type:
                - string
                - 'null'
                format: date
              remove:
                description: Removes it.
                type:
                - boolean
                - 'null'
            additionalProperties: false
            required:
            - class
        sites:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                title: Name
                description: Pools and owned machines whose region has this name are
                  at the site.
                type:
                - string
                - number
              classes:
                description: Those that run there.
                type:
                - array
                - string
                - number
                - 'null'
                items:
                  type:
                  - string
                  - number
              count:
                title: Sites like it
                description: Demand is split evenly between them.
                type:
                - integer
                minimum: 0
              max_watts:
                title: Power limit (W)
                description: For new machines at one site.
                type:
                - integer
                - 'null'
                minimum: 0
              no_gpu:
                title: No GPU
                type:
                - boolean
                - 'null'
              data_stays:
                title: Data may not leave
                type:
                - boolean
                - 'null'
              escalated_share:
                title: Share escalated to the centre
                description: 0.1 is 10% of requests.
                type:
                - number
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
              remove:
                description: Removes it.
                type:
                - boolean
                - 'null'
            additionalProperties: false
            required:
            - name
        exchange_rates:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              currency:
                title: Currency
                description: Of the invoice, such as EUR.
                type:
                - string
                - number
              rate:
                title: Rate
                description: What one unit of it is in the installation's currency.
                type:
                - number
                - string
                pattern: ^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$
              since:
                title: Applies from
                description: For invoices of this month and later.
                type:
                - string
                format: date
              remove:
                description: Removes it.
                type:
                - boolean
                - 'null'
            additionalProperties: false
            required:
            - currency
            - since
        invoice_rules:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              pool:
                type:
                - string
                - number
                - 'null'
              offer:
                title: Or API
                type:
                - string
                - number
                - 'null'
              field:
                title: Match by
                enum:
                - tag
                - resource
                - sku
                - description
                - service
                - sub_account
              tag:
                title: Tag name
                type:
                - string
                - number
                - 'null'
              value:
                title: Value
                description: Case does not matter. End it with * to match the start.
                type:
                - string
                - number
              hours:
                title: Its hours are
                enum:
                - machine
                - device
                - none
              remove:
                description: Removes it.
                type:
                - boolean
                - 'null'
            additionalProperties: false
            required:
            - value
        cost_settings:
          type: object
          properties:
            fiscal_year_starts:
              title: Fiscal year starts in
              enum:
              - 1
              - 2
              - 3
              - 4
              - 5
              - 6
              - 7
              - 8
              - 9
              - 10
              - 11
              - 12
            output_weight:
              title: Cost of an output token, in input tokens
              description: Shares a pool's cost between classes and tenants, and between
                input and output.
              type:
              - number
          additionalProperties: false
        trigger_rules:
          type:
          - array
          - 'null'
          maxItems: 2000
          items:
            type: object
            properties:
              name:
                type:
                - string
                - number
              owner:
                type:
                - string
                - number
                - 'null'
              metric:
                enum:
                - in_target_share
                - error_share
                - deadline_share
                - ttft_p95
                - ttft_p99
                - ttft_p50
                - ttft_mean
                - tpot_p95
                - tpot_p99
                - tpot_p50
                - tpot_mean
                - itl_p95
                - itl_p99
                - itl_p50
                - itl_mean
                - e2e_p95
                - e2e_p99
                - e2e_p50
                - e2e_mean
                - queue_p95
                - queue_p99
                - queue_p50
                - queue_mean
                - request_rate
                - input_tokens_mean
                - output_tokens_mean
                - cost_per_thousand_units
                - spend_per_month
                - machine_hour_cost
                - peak_use
                - replicas_needed
                - unhealthy_devices
                - drifted_aspects
                - replicas
                - starts
                - running
                - waiting
                - waiting_max
                - running_busiest
                - kv_use
                - cache_hit
                - preemptions
                - gpus
                - gpu_use
                - gpu_memory_busy
                - gpu_memory_use
                - gpu_watts
                - gpu_temperature_c
                - gpu_clock_mhz
                - gpu_throttled
                - gpu_errors
                - interconnect_bytes_per_s
                - cpu_use
                - cpu_cores
                - cpu_throttled
                - cpu_watts
                - memory_use
                - disk_busy
                - disk_bytes_per_s
                - storage_use
                - network_bytes_per_s
              class:
                type:
                - string
                - number
                - 'null'
              pool:
                type:
                - string
                - number
                - 'null'
              side:
                title: Fires when it is
                enum:
                - above
                - below
              threshold:
                description: With its unit, such as 800ms, 99% or 12.
                type:
                - string
                - number
              window_days:
                title: Over the last (days)
                type:
                - integer
                - 'null'
                maximum: 92
                minimum: 1
              paused:
                type:
                - boolean
                - 'null'
              renamed_from:
                description: Its former name.
                type:
                - string
                - number
                - 'null'
              remove:
                description: Removes it.
                type:
                - boolean
                - 'null'
            additionalProperties: false
            required:
            - name
        review_settings:
          type: object
          properties:
            day:
              title: Day of the month
              description: Last month's review is drafted on this day. A shorter month
                uses its last.
              type:
              - integer
              maximum: 31
              minimum: 1
            hour:
              description: 0 to 23. Triggers are checked daily at it too.
              type:
              - integer
              maximum: 23
              minimum: 0
            timezone:
              title: Time zone
              description: If empty, the installation's.
              type:
              - string
              - number
              - 'null'
            owner:
              title: Chair
              description: Owns whatever has no other owner.
              type:
              - string
              - number
              - 'null'
            service_owner:
              type:
              - string
              - number
              - 'null'
            infrastructure_owner:
              type:
              - string
              - number
              - 'null'
            finance_owner:
              type:
              - string
              - number
              - 'null'
            recipients:
              description: They get each approved report.
              type:
              - array
              - string
              - number
              - 'null'
              items:
                type:
                - string
                - number
          additionalProperties: false
      additionalProperties: false
    Shortage:
      description: The first machines that a pool needs and no offer can supply.
      properties:
        needed_on:
          format: date
          title: Needed On
          type: string
        machines:
          title: Machines
          type: integer
      required:
      - needed_on
      - machines
      title: Shortage
      type: object
    SignalRank:
      properties:
        name:
          title: Name
          type: string
        label:
          title: Label
          type: string
        verdict:
          title: Verdict
          type: string
        score:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Score
        threshold:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Threshold
        unit:
          default: number
          title: Unit
          type: string
        basis:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Basis
        direction:
          default: above
          title: Direction
          type: string
        is_missing:
          default: false
          title: Is Missing
          type: boolean
        caught:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Caught
        misses:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Misses
        false_alarms:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: False Alarms
        healthy:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Healthy
        lead_windows:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Lead Windows
      required:
      - name
      - label
      - verdict
      title: SignalRank
      type: object
    Site:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          description: Pools and owned machines whose region has this name are at
            the site.
          maxLength: 100
        count:
          type: integer
          maximum: 100000
          minimum: 1
          title: Sites like it
          description: Demand is split evenly between them.
        max_watts:
          type:
          - integer
          - 'null'
          maximum: 100000000
          minimum: 1
          title: Power limit (W)
          description: For new machines at one site.
        no_gpu:
          type: boolean
        data_stays:
          type: boolean
          title: Data may not leave
        escalated_share:
          type: number
          format: double
          maximum: 0.99
          minimum: 0
          title: Share escalated to the centre
          description: 0.1 is 10% of requests.
        classes:
          type: array
          items:
            type: string
          description: Those that run there.
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
      required:
      - id
      - name
    SiteRequest:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        name:
          type: string
          minLength: 1
          description: Pools and owned machines whose region has this name are at
            the site.
          maxLength: 100
        count:
          type: integer
          maximum: 100000
          minimum: 1
          title: Sites like it
          description: Demand is split evenly between them.
        max_watts:
          type:
          - integer
          - 'null'
          maximum: 100000000
          minimum: 1
          title: Power limit (W)
          description: For new machines at one site.
        no_gpu:
          type: boolean
        data_stays:
          type: boolean
          title: Data may not leave
        escalated_share:
          type: number
          format: double
          maximum: 0.99
          minimum: 0
          title: Share escalated to the centre
          description: 0.1 is 10% of requests.
        classes:
          type: array
          items:
            type: string
            minLength: 1
          description: Those that run there.
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
      required:
      - name
    SourceStatus:
      properties:
        name:
          title: Name
          type: string
        pulled_from:
          anyOf:
          - format: date-time
            type: string
          - type: 'null'
          title: Pulled From
        pulled_to:
          anyOf:
          - format: date-time
            type: string
          - type: 'null'
          title: Pulled To
        newest_data:
          anyOf:
          - format: date-time
            type: string
          - type: 'null'
          title: Newest Data
        behind_s:
          anyOf:
          - type: number
          - type: 'null'
          title: Behind S
        is_stale:
          title: Is Stale
          type: boolean
        pulled_share:
          anyOf:
          - type: number
          - type: 'null'
          title: Pulled Share
        error:
          anyOf:
          - type: string
          - type: 'null'
          title: Error
        problem:
          anyOf:
          - type: string
          - type: 'null'
          title: Problem
      required:
      - name
      - pulled_from
      - pulled_to
      - newest_data
      - behind_s
      - is_stale
      - pulled_share
      - error
      - problem
      title: SourceStatus
      type: object
    SourceStatuses:
      properties:
        sources:
          items:
            $ref: '#/components/schemas/SourceStatus'
          title: Sources
          type: array
      required:
      - sources
      title: SourceStatuses
      type: object
    Spend:
      properties:
        from:
          format: date
          title: From
          type: string
        to:
          format: date
          title: To
          type: string
        currency:
          title: Currency
          type: string
        total:
          anyOf:
          - type: string
          - type: 'null'
          title: Total
        split:
          $ref: '#/components/schemas/SpendSplit'
        pools:
          items:
            $ref: '#/components/schemas/PoolSpend'
          title: Pools
          type: array
        classes:
          items:
            $ref: '#/components/schemas/UnitCost'
          title: Classes
          type: array
        owners:
          items:
            $ref: '#/components/schemas/UnitCost'
          title: Owners
          type: array
        tenants:
          items:
            $ref: '#/components/schemas/UnitCost'
          title: Tenants
          type: array
        unallocated:
          title: Unallocated
          type: string
        assumptions:
          items:
            type: string
          title: Assumptions
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        is_hypothetical:
          default: false
          title: Is Hypothetical
          type: boolean
        apis:
          items:
            $ref: '#/components/schemas/PoolSpend'
          title: Apis
          type: array
      required:
      - from
      - to
      - currency
      - total
      - split
      - pools
      - classes
      - owners
      - tenants
      - unallocated
      - assumptions
      - warnings
      title: Spend
      type: object
    SpendMonth:
      properties:
        month:
          title: Month
          type: string
        normal:
          anyOf:
          - type: string
          - type: 'null'
          title: Normal
        high:
          anyOf:
          - type: string
          - type: 'null'
          title: High
      required:
      - month
      - normal
      - high
      title: SpendMonth
      type: object
    SpendSplit:
      properties:
        in_target:
          default: '0.00'
          title: In Target
          type: string
        failed_or_late:
          default: '0.00'
          title: Failed Or Late
          type: string
        unjudged:
          default: '0.00'
          title: Unjudged
          type: string
        headroom:
          default: '0.00'
          title: Headroom
          type: string
        reserve:
          default: '0.00'
          title: Reserve
          type: string
        waste:
          default: '0.00'
          title: Waste
          type: string
        unsplit:
          default: '0.00'
          title: Unsplit
          type: string
      title: SpendSplit
      type: object
      required: []
    StageSplit:
      properties:
        count:
          title: Count
          type: integer
        total_s:
          title: Total S
          type: number
        stages:
          items:
            $ref: '#/components/schemas/StageTime'
          title: Stages
          type: array
        critical:
          title: Critical
          type: string
        gpu_gain:
          title: Gpu Gain
          type: number
      required:
      - count
      - total_s
      - stages
      - critical
      - gpu_gain
      title: StageSplit
      type: object
    StageTime:
      properties:
        name:
          title: Name
          type: string
        mean_s:
          anyOf:
          - type: number
          - type: 'null'
          title: Mean S
        share:
          anyOf:
          - type: number
          - type: 'null'
          title: Share
      required:
      - name
      - mean_s
      - share
      title: StageTime
      type: object
    StaleBenchmark:
      properties:
        profile:
          title: Profile
          type: string
        tested:
          items:
            type: string
          title: Tested
          type: array
        running:
          items:
            type: string
          title: Running
          type: array
        text:
          title: Text
          type: string
      required:
      - profile
      - tested
      - running
      - text
      title: StaleBenchmark
      type: object
    Standing:
      description: How one release stands against one class's floor.
      properties:
        verdict:
          allOf:
          - $ref: '#/components/schemas/StandingVerdictEnum'
          title: Verdict
        profile:
          title: Profile
          type: string
        floor:
          title: Floor
          type: string
        reason:
          title: Reason
          type: string
        score:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Score
        stderr:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Stderr
        is_close:
          default: false
          title: Is Close
          type: boolean
      required:
      - verdict
      - profile
      - floor
      - reason
      title: Standing
      type: object
    StandingVerdictEnum:
      enum:
      - above
      - below
      - unevaluated
      - no floor
      type: string
    StatusEnum:
      enum:
      - queued
      - running
      - done
      - failed
      - cancelled
      type: string
      description: |-
        * `queued` - Queued
        * `running` - Running
        * `done` - Done
        * `failed` - Failed
        * `cancelled` - Cancelled
    StressResult:
      properties:
        name:
          title: Name
          type: string
        saving:
          title: Saving
          type: string
      required:
      - name
      - saving
      title: StressResult
      type: object
    Summary:
      properties:
        from:
          format: date-time
          title: From
          type: string
        to:
          format: date-time
          title: To
          type: string
        classes:
          items:
            $ref: '#/components/schemas/ClassSummary'
          title: Classes
          type: array
        pools:
          items:
            $ref: '#/components/schemas/PoolSummary'
          title: Pools
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
      required:
      - from
      - to
      - classes
      - pools
      title: Summary
      type: object
    SupplyChange:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        id:
          type: integer
          readOnly: true
        status:
          type: string
          description: approved or ordered. Also proposed, done or cancelled.
        reference:
          type: string
          readOnly: true
          description: The decision that made it.
        part_of:
          type:
          - integer
          - 'null'
          readOnly: true
        replicas:
          type: integer
          maximum: 1000000
          minimum: -1000000
          description: Below 0 for replicas that retire.
        'on':
          type: string
          format: date
          title: Day
          description: When they serve traffic, or stop.
        machines:
          type: integer
          maximum: 1000000
          minimum: 0
          description: Bought or committed to under that offer.
        region:
          type: string
          description: Of those machines, if no pool or offer says.
          maxLength: 100
        note:
          type: string
          maxLength: 500
        name:
          type: string
          readOnly: true
        donor_replicas:
          type: integer
          readOnly: true
        takes_classes:
          type: boolean
          readOnly: true
        monthly_cost:
          type:
          - string
          - 'null'
          format: decimal
          pattern: ^-?\d{0,22}(?:\.\d{0,2})?$
          readOnly: true
          title: Cost a month
        upfront:
          type:
          - string
          - 'null'
          format: decimal
          pattern: ^-?\d{0,22}(?:\.\d{0,2})?$
          readOnly: true
          title: Cash up front
        delivered_on:
          type:
          - string
          - 'null'
          format: date
          readOnly: true
        paid_from:
          type:
          - string
          - 'null'
          format: date
          readOnly: true
        pool:
          type:
          - string
          - 'null'
          description: Empty if no pool changes size.
        offer:
          type:
          - string
          - 'null'
          description: How it is paid for, if not as the pool is. With an API, the
            pool's classes go to it.
        donor:
          type:
          - string
          - 'null'
          readOnly: true
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
      required:
      - delivered_on
      - donor
      - donor_replicas
      - id
      - monthly_cost
      - name
      - 'on'
      - paid_from
      - part_of
      - reference
      - takes_classes
      - upfront
    SupplyChangeRequest:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        status:
          type: string
          minLength: 1
          description: approved or ordered. Also proposed, done or cancelled.
        replicas:
          type: integer
          maximum: 1000000
          minimum: -1000000
          description: Below 0 for replicas that retire.
        'on':
          type: string
          format: date
          title: Day
          description: When they serve traffic, or stop.
        machines:
          type: integer
          maximum: 1000000
          minimum: 0
          description: Bought or committed to under that offer.
        region:
          type: string
          description: Of those machines, if no pool or offer says.
          maxLength: 100
        note:
          type: string
          maxLength: 500
        pool:
          type:
          - string
          - 'null'
          minLength: 1
          description: Empty if no pool changes size.
        offer:
          type:
          - string
          - 'null'
          minLength: 1
          description: How it is paid for, if not as the pool is. With an API, the
            pool's classes go to it.
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
      required:
      - 'on'
    TargetPrices:
      properties:
        currency:
          title: Currency
          type: string
        pools:
          items:
            $ref: '#/components/schemas/PoolTargets'
          title: Pools
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
      required:
      - currency
      - pools
      title: TargetPrices
      type: object
    TargetResult:
      properties:
        target:
          title: Target
          type: string
        metric:
          title: Metric
          type: string
        value:
          anyOf:
          - type: number
          - type: 'null'
          title: Value
        met:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Met
        budget_used:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Budget Used
        first_day:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: First Day
        last_day:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: Last Day
        measured:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Measured
        measured_share:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Measured Share
      required:
      - target
      - metric
      - value
      - met
      title: TargetResult
      type: object
    TargetStep:
      properties:
        factor:
          title: Factor
          type: number
        targets:
          items:
            type: string
          title: Targets
          type: array
        replica_rate:
          anyOf:
          - type: number
          - type: 'null'
          title: Replica Rate
        replicas:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Replicas
        nodes:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Nodes
        monthly_cost:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Monthly Cost
        reason:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Reason
      required:
      - factor
      - targets
      - replica_rate
      title: TargetStep
      type: object
    Targets:
      properties:
        latency:
          default: []
          items:
            $ref: '#/components/schemas/LatencyTarget'
          title: Latency
          type: array
        max_error_share:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Max Error Share
        deadline:
          anyOf:
          - $ref: '#/components/schemas/Deadline'
          - type: 'null'
          default: null
      title: Targets
      type: object
      required: []
    TermOption:
      description: One offer with a term, at the size that the plan advises. Savings
        are over its term.
      properties:
        offer:
          title: Offer
          type: string
        pricing:
          title: Pricing
          type: string
        starts_on:
          format: date
          title: Starts On
          type: string
        term_months:
          title: Term Months
          type: integer
        machines:
          title: Machines
          type: integer
        devices:
          title: Devices
          type: integer
        committed_cost:
          title: Committed Cost
          type: string
        normal_saving:
          title: Normal Saving
          type: string
        low_saving:
          title: Low Saving
          type: string
        normal_use:
          anyOf:
          - type: number
          - type: 'null'
          title: Normal Use
        low_use:
          anyOf:
          - type: number
          - type: 'null'
          title: Low Use
        upfront:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Upfront
        why_no_more:
          default: ''
          title: Why No More
          type: string
      required:
      - offer
      - pricing
      - starts_on
      - term_months
      - machines
      - devices
      - committed_cost
      - normal_saving
      - low_saving
      - normal_use
      - low_use
      title: TermOption
      type: object
    Terms:
      description: An offer's price in the installation's currency. Sunk costs are
        left out.
      properties:
        per_hour:
          default: '0.00'
          title: Per Hour
          type: string
        purchase:
          default: '0.00'
          title: Purchase
          type: string
        chassis:
          default: '0.00'
          title: Chassis
          type: string
        life_months:
          default: '0.00'
          title: Life Months
          type: string
        resale:
          default: '0.00'
          title: Resale
          type: string
        cost_of_capital:
          default: '0.00'
          title: Cost Of Capital
          type: string
        spares:
          default: '0.00'
          title: Spares
          type: string
        electrical_work:
          default: '0.00'
          title: Electrical Work
          type: string
        watts:
          default: '0.00'
          title: Watts
          type: string
        host_watts:
          default: '0.00'
          title: Host Watts
          type: string
        pue:
          default: '1'
          title: Pue
          type: string
        per_kwh:
          default: '0.00'
          title: Per Kwh
          type: string
        space_per_month:
          default: '0.00'
          title: Space Per Month
          type: string
        support_per_month:
          default: '0.00'
          title: Support Per Month
          type: string
        staff_per_month:
          default: '0.00'
          title: Staff Per Month
          type: string
        per_month:
          default: '0.00'
          title: Per Month
          type: string
        typical_per_month:
          default: '0.00'
          title: Typical Per Month
          type: string
        per_million_input:
          default: '0.00'
          title: Per Million Input
          type: string
        per_million_cached:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Per Million Cached
        per_million_output:
          default: '0.00'
          title: Per Million Output
          type: string
      title: Terms
      type: object
      required: []
    TextBodyRequest:
      type: object
      description: A misspelt key must not pass for one that was left out.
      properties:
        text:
          type:
          - string
          - number
          - 'null'
          description: Text
      required:
      - text
    TimeSplit:
      properties:
        class:
          title: Class
          type: string
        start:
          format: date-time
          title: Start
          type: string
        end:
          format: date-time
          title: End
          type: string
        request:
          anyOf:
          - $ref: '#/components/schemas/StageSplit'
          - type: 'null'
        task:
          anyOf:
          - $ref: '#/components/schemas/StageSplit'
          - type: 'null'
        calls_per_task:
          anyOf:
          - type: number
          - type: 'null'
          title: Calls Per Task
        cpu:
          anyOf:
          - $ref: '#/components/schemas/CpuNeed'
          - type: 'null'
        changes:
          items:
            $ref: '#/components/schemas/SettingChange'
          title: Changes
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
      required:
      - class
      - start
      - end
      - request
      - task
      - calls_per_task
      - cpu
      - changes
      - warnings
      title: TimeSplit
      type: object
    Today:
      properties:
        served_by:
          items:
            type: string
          title: Served By
          type: array
        machines:
          anyOf:
          - type: integer
          - type: 'null'
          title: Machines
        monthly_cost:
          anyOf:
          - type: string
          - type: 'null'
          title: Monthly Cost
      required:
      - served_by
      - machines
      - monthly_cost
      title: Today
      type: object
    TokensPlanned:
      properties:
        offer:
          title: Offer
          type: string
        case:
          title: Case
          type: string
        cost:
          title: Cost
          type: string
      required:
      - offer
      - case
      - cost
      title: TokensPlanned
      type: object
    TrackRecord:
      properties:
        as_of:
          format: date
          title: As Of
          type: string
        classes:
          items:
            $ref: '#/components/schemas/ClassRecord'
          title: Classes
          type: array
        outside_band:
          items:
            $ref: '#/components/schemas/BandBreach'
          title: Outside Band
          type: array
      required:
      - as_of
      - classes
      - outside_band
      title: TrackRecord
      type: object
    TrainingGoal:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        id:
          type: integer
          readOnly: true
        score:
          type: string
          title: Score to reach
          description: Such as gsm8k 0.80 for release 7.
          maxLength: 200
        samples:
          type: integer
          maximum: 1000000000000000000
          minimum: 1
          format: int64
          description: How many it takes to reach that score.
        started_on:
          type:
          - string
          - 'null'
          format: date
          title: Counted from
          description: The class's samples since this day count as done.
        class:
          type: string
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
      required:
      - class
      - id
      - samples
      - score
    TrainingGoalRequest:
      type: object
      description: Other records are given by their names, and a workload is a `class`.
      properties:
        score:
          type: string
          minLength: 1
          title: Score to reach
          description: Such as gsm8k 0.80 for release 7.
          maxLength: 200
        samples:
          type: integer
          maximum: 1000000000000000000
          minimum: 1
          format: int64
          description: How many it takes to reach that score.
        started_on:
          type:
          - string
          - 'null'
          format: date
          title: Counted from
          description: The class's samples since this day count as done.
        class:
          type: string
          minLength: 1
        version:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: The version that you read. With it, a change that would overwrite
            someone else's gets a 409.
      required:
      - class
      - samples
      - score
    Trial:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 200
        pool:
          type: string
        options:
          type: object
          additionalProperties:
            type: string
        status:
          type: string
        job:
          type:
          - integer
          - 'null'
        answer:
          type: string
        url:
          type: string
        created_by:
          type: string
          maxLength: 150
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - created_at
      - id
      - name
      - options
      - pool
      - status
      - url
    TrialBurst:
      properties:
        replicas:
          title: Replicas
          type: integer
        starts:
          title: Starts
          type: integer
        replica_hours:
          title: Replica Hours
          type: number
        cost:
          anyOf:
          - type: string
          - type: 'null'
          title: Cost
      required:
      - replicas
      - starts
      - replica_hours
      - cost
      title: TrialBurst
      type: object
    TrialClass:
      description: '`arrived` is `completed` + `rejected` + `unfinished`. The in-target
        share is of all that arrived.'
      properties:
        name:
          title: Name
          type: string
        arrived:
          title: Arrived
          type: integer
        completed:
          title: Completed
          type: integer
        rejected:
          title: Rejected
          type: integer
        unfinished:
          title: Unfinished
          type: integer
        in_target_share:
          anyOf:
          - type: number
          - type: 'null'
          title: In Target Share
        ttft:
          $ref: '#/components/schemas/TrialLatency'
        tpot:
          $ref: '#/components/schemas/TrialLatency'
        e2e:
          $ref: '#/components/schemas/TrialLatency'
        queue:
          $ref: '#/components/schemas/TrialLatency'
        fallback:
          title: Fallback
          type: integer
        from_cache:
          title: From Cache
          type: integer
        evicted:
          title: Evicted
          type: integer
        misses:
          items:
            type: string
          title: Misses
          type: array
        in_target_by_time:
          items:
            anyOf:
            - type: number
            - type: 'null'
          title: In Target By Time
          type: array
      required:
      - name
      - arrived
      - completed
      - rejected
      - unfinished
      - in_target_share
      - ttft
      - tpot
      - e2e
      - queue
      - fallback
      - from_cache
      - evicted
      - misses
      - in_target_by_time
      title: TrialClass
      type: object
    TrialDifference:
      properties:
        class:
          anyOf:
          - type: string
          - type: 'null'
          title: Class
        metric:
          title: Metric
          type: string
        baseline:
          anyOf:
          - type: number
          - type: 'null'
          title: Baseline
        changed:
          anyOf:
          - type: number
          - type: 'null'
          title: Changed
        verdict:
          allOf:
          - $ref: '#/components/schemas/TrialDifferenceVerdictEnum'
          title: Verdict
      required:
      - class
      - metric
      - baseline
      - changed
      - verdict
      title: TrialDifference
      type: object
    TrialDifferenceVerdictEnum:
      enum:
      - better
      - worse
      - noise
      type: string
    TrialFailure:
      properties:
        start_s:
          title: Start S
          type: number
        duration_s:
          title: Duration S
          type: number
        lost:
          title: Lost
          type: integer
        surge:
          title: Surge
          type: number
        reserve:
          title: Reserve
          type: integer
        first_to_miss:
          anyOf:
          - type: string
          - type: 'null'
          title: First To Miss
        classes:
          items:
            $ref: '#/components/schemas/TrialHarm'
          title: Classes
          type: array
        without_reserve:
          anyOf:
          - items:
              $ref: '#/components/schemas/TrialHarm'
            type: array
          - type: 'null'
          title: Without Reserve
        lost_from:
          items:
            type: string
          title: Lost From
          type: array
        baseline:
          anyOf:
          - items:
              $ref: '#/components/schemas/TrialHarm'
            type: array
          - type: 'null'
          default: null
          title: Baseline
      required:
      - start_s
      - duration_s
      - lost
      - surge
      - reserve
      - first_to_miss
      - classes
      - without_reserve
      title: TrialFailure
      type: object
    TrialHarm:
      description: What a failure does to one class, beyond what it would have missed
        anyway.
      properties:
        name:
          title: Name
          type: string
        first_miss_s:
          anyOf:
          - type: number
          - type: 'null'
          title: First Miss S
        missed_s:
          title: Missed S
          type: number
        requests_missed:
          title: Requests Missed
          type: integer
      required:
      - name
      - first_miss_s
      - missed_s
      - requests_missed
      title: TrialHarm
      type: object
    TrialLatency:
      properties:
        p50:
          anyOf:
          - type: number
          - type: 'null'
          title: P50
        p95:
          anyOf:
          - type: number
          - type: 'null'
          title: P95
        p99:
          anyOf:
          - type: number
          - type: 'null'
          title: P99
      required:
      - p50
      - p95
      - p99
      title: TrialLatency
      type: object
    TrialOption:
      description: One policy or lever of a ranking.
      properties:
        name:
          title: Name
          type: string
        sizing:
          anyOf:
          - $ref: '#/components/schemas/TrialSizing'
          - type: 'null'
          default: null
        untested:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Untested
        monthly_saving:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Monthly Saving
        capacity_factor:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          title: Capacity Factor
        is_noise:
          default: false
          title: Is Noise
          type: boolean
        order_by:
          anyOf:
          - format: date
            type: string
          - type: 'null'
          default: null
          title: Order By
        order_by_moves_days:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Order By Moves Days
        options:
          additionalProperties:
            type: string
          title: Options
          type: object
      required:
      - name
      title: TrialOption
      type: object
    TrialPlan:
      description: What the plan needs for the same demand, by its replica rate and
        not by simulation.
      properties:
        replica_rate:
          title: Replica Rate
          type: number
        sizing:
          $ref: '#/components/schemas/TrialSizing'
      required:
      - replica_rate
      - sizing
      title: TrialPlan
      type: object
    TrialSide:
      properties:
        policy:
          title: Policy
          type: string
        replicas:
          title: Replicas
          type: integer
        classes:
          items:
            $ref: '#/components/schemas/TrialClass'
          title: Classes
          type: array
        sizing:
          anyOf:
          - $ref: '#/components/schemas/TrialSizing'
          - type: 'null'
      required:
      - policy
      - replicas
      - classes
      - sizing
      title: TrialSide
      type: object
    TrialSizing:
      description: The fewest replicas that hold every class's targets, and what the
        pool then costs with its reserve.
      properties:
        fewest_replicas:
          anyOf:
          - type: integer
          - type: 'null'
          title: Fewest Replicas
        reason:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Reason
        range:
          anyOf:
          - maxItems: 2
            minItems: 2
            prefixItems:
            - type: integer
            - anyOf:
              - type: integer
              - type: 'null'
            type: array
          - type: 'null'
          default: null
          title: Range
        in_busiest_hour:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: In Busiest Hour
        by_class:
          additionalProperties:
            type: integer
          title: By Class
          type: object
        other_models:
          additionalProperties:
            type: integer
          title: Other Models
          type: object
        reserve:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Reserve
        replicas_needed:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Replicas Needed
        machines:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Machines
        monthly_cost:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Monthly Cost
        extras:
          additionalProperties:
            anyOf:
            - type: string
            - type: 'null'
          title: Extras
          type: object
        fleet_cost_change:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          title: Fleet Cost Change
      required:
      - fewest_replicas
      title: TrialSizing
      type: object
    TrialState:
      properties:
        name:
          title: Name
          type: string
        enters_when:
          additionalProperties:
            type: number
          title: Enters When
          type: object
        rules:
          additionalProperties:
            type: string
          title: Rules
          type: object
        seconds:
          title: Seconds
          type: number
        entries:
          title: Entries
          type: integer
        in_target_share:
          anyOf:
          - type: number
          - type: 'null'
          title: In Target Share
      required:
      - name
      - enters_when
      - rules
      - seconds
      - entries
      - in_target_share
      title: TrialState
      type: object
    TrialStates:
      properties:
        states:
          items:
            $ref: '#/components/schemas/TrialState'
          title: States
          type: array
        largest_backlog:
          title: Largest Backlog
          type: integer
        drained_s:
          anyOf:
          - type: number
          - type: 'null'
          title: Drained S
        drains:
          title: Drains
          type: boolean
        crowded_out:
          items:
            type: string
          title: Crowded Out
          type: array
        backlog_by_time:
          items:
            anyOf:
            - type: number
            - type: 'null'
          title: Backlog By Time
          type: array
      required:
      - states
      - largest_backlog
      - drained_s
      - drains
      - crowded_out
      - backlog_by_time
      title: TrialStates
      type: object
    TrialTenant:
      properties:
        name:
          title: Name
          type: string
        arrived:
          title: Arrived
          type: integer
        work_share:
          title: Work Share
          type: number
        rejected:
          title: Rejected
          type: integer
        baseline_in_target_share:
          title: Baseline In Target Share
          type: number
        in_target_share:
          title: In Target Share
          type: number
        quiet_in_target_share:
          anyOf:
          - type: number
          - type: 'null'
          title: Quiet In Target Share
        suffers:
          title: Suffers
          type: boolean
      required:
      - name
      - arrived
      - work_share
      - rejected
      - baseline_in_target_share
      - in_target_share
      - quiet_in_target_share
      - suffers
      title: TrialTenant
      type: object
    TrialTraffic:
      properties:
        name:
          title: Name
          type: string
        replayed:
          title: Replayed
          type: integer
        drawn:
          title: Drawn
          type: integer
        factor:
          title: Factor
          type: number
      required:
      - name
      - replayed
      - drawn
      - factor
      title: TrialTraffic
      type: object
    TriggerRule:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        owner:
          type:
          - string
          - 'null'
          description: Required. 150 characters or fewer. Letters, digits and @/./+/-/_
            only.
          readOnly: true
        pool:
          type:
          - string
          - 'null'
          readOnly: true
        class:
          type:
          - string
          - 'null'
          readOnly: true
        side:
          type: string
        version:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 100
        metric:
          type: string
          maxLength: 40
        threshold:
          type: number
          format: double
        window_days:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
          title: Window
        paused:
          type: boolean
      required:
      - class
      - id
      - metric
      - name
      - owner
      - pool
      - side
      - threshold
      - version
    Undone:
      properties:
        id:
          title: Id
          type: integer
        file:
          title: File
          type: string
      required:
      - id
      - file
      title: Undone
      type: object
    UnitCost:
      description: Input and output tokens at their prices add up to the cost of the
        time that was observed.
      properties:
        name:
          title: Name
          type: string
        cost:
          title: Cost
          type: string
        requests:
          title: Requests
          type: number
        service_units:
          anyOf:
          - type: number
          - type: 'null'
          title: Service Units
        per_service_unit:
          anyOf:
          - type: string
          - type: 'null'
          title: Per Service Unit
        per_million_input:
          anyOf:
          - type: string
          - type: 'null'
          title: Per Million Input
        per_million_output:
          anyOf:
          - type: string
          - type: 'null'
          title: Per Million Output
      required:
      - name
      - cost
      - requests
      - service_units
      - per_service_unit
      - per_million_input
      - per_million_output
      title: UnitCost
      type: object
    UnmatchedRows:
      properties:
        description:
          title: Description
          type: string
        currency:
          title: Currency
          type: string
        effective:
          title: Effective
          type: string
      required:
      - description
      - currency
      - effective
      title: UnmatchedRows
      type: object
    Upload:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 500
        kind:
          type: string
          maxLength: 16
        format:
          type: string
          maxLength: 100
        report:
          allOf:
          - $ref: '#/components/schemas/FileResult'
          readOnly: true
        imported_by:
          type: string
          maxLength: 200
        created_at:
          type: string
          format: date-time
          readOnly: true
        is_expired:
          type: boolean
      required:
      - created_at
      - format
      - id
      - kind
      - name
      - report
    Usage:
      properties:
        request_rate:
          anyOf:
          - type: number
          - type: 'null'
          title: Request Rate
        input_tokens:
          anyOf:
          - type: number
          - type: 'null'
          title: Input Tokens
        output_tokens:
          anyOf:
          - type: number
          - type: 'null'
          title: Output Tokens
        cache_hit:
          anyOf:
          - type: number
          - type: 'null'
          title: Cache Hit
        slowness:
          anyOf:
          - type: number
          - type: 'null'
          default: 1.0
          title: Slowness
      required:
      - request_rate
      - input_tokens
      - output_tokens
      - cache_hit
      title: Usage
      type: object
    Variance:
      description: '`hours`, `price`, `unused_commitment` and `unexplained` add up
        to `billed` less `modelled`.'
      properties:
        pool:
          title: Pool
          type: string
        modelled:
          title: Modelled
          type: string
        billed:
          title: Billed
          type: string
        modelled_device_hours:
          title: Modelled Device Hours
          type: string
        billed_device_hours:
          anyOf:
          - type: string
          - type: 'null'
          title: Billed Device Hours
        hours:
          anyOf:
          - type: string
          - type: 'null'
          title: Hours
        price:
          anyOf:
          - type: string
          - type: 'null'
          title: Price
        unused_commitment:
          title: Unused Commitment
          type: string
        unexplained:
          title: Unexplained
          type: string
      required:
      - pool
      - modelled
      - billed
      - modelled_device_hours
      - billed_device_hours
      - hours
      - price
      - unused_commitment
      - unexplained
      title: Variance
      type: object
    WayTaken:
      description: One way of deciding what to hold. Money is None for a pool with
        no price.
      properties:
        way:
          title: Way
          type: string
        machine_days:
          title: Machine Days
          type: number
        short_days:
          title: Short Days
          type: integer
        machines_cost:
          anyOf:
          - type: string
          - type: 'null'
          title: Machines Cost
        shortfall_cost:
          anyOf:
          - type: string
          - type: 'null'
          title: Shortfall Cost
        cost:
          anyOf:
          - type: string
          - type: 'null'
          title: Cost
        machines:
          items:
            type: number
          title: Machines
          type: array
      required:
      - way
      - machine_days
      - short_days
      - machines_cost
      - shortfall_cost
      - cost
      title: WayTaken
      type: object
    WeeklyPeaks:
      description: Peak rates by week, for the chart.
      properties:
        past:
          items:
            format: date
            type: string
          title: Past
          type: array
        actual:
          items:
            anyOf:
            - type: number
            - type: 'null'
          title: Actual
          type: array
        coming:
          items:
            format: date
            type: string
          title: Coming
          type: array
        low:
          items:
            type: number
          title: Low
          type: array
        normal:
          items:
            type: number
          title: Normal
          type: array
        high:
          items:
            type: number
          title: High
          type: array
      title: WeeklyPeaks
      type: object
      required: []
    WhatIf:
      properties:
        policy:
          title: Policy
          type: string
        replicas:
          title: Replicas
          type: integer
        classes:
          items:
            $ref: '#/components/schemas/TrialClass'
          title: Classes
          type: array
        sizing:
          anyOf:
          - $ref: '#/components/schemas/TrialSizing'
          - type: 'null'
        baseline:
          $ref: '#/components/schemas/TrialSide'
        times_s:
          items:
            type: number
          title: Times S
          type: array
        rate_by_time:
          items:
            anyOf:
            - type: number
            - type: 'null'
          title: Rate By Time
          type: array
        draws:
          title: Draws
          type: integer
        differences:
          items:
            $ref: '#/components/schemas/TrialDifference'
          title: Differences
          type: array
        split:
          additionalProperties:
            type: integer
          title: Split
          type: object
        neighbours:
          items:
            $ref: '#/components/schemas/TrialClass'
          title: Neighbours
          type: array
        states:
          anyOf:
          - $ref: '#/components/schemas/TrialStates'
          - type: 'null'
        burst:
          anyOf:
          - $ref: '#/components/schemas/TrialBurst'
          - type: 'null'
        tenants:
          items:
            $ref: '#/components/schemas/TrialTenant'
          title: Tenants
          type: array
        failure:
          anyOf:
          - $ref: '#/components/schemas/TrialFailure'
          - type: 'null'
        ranking:
          items:
            $ref: '#/components/schemas/TrialOption'
          title: Ranking
          type: array
        warnings:
          items:
            type: string
          title: Warnings
          type: array
        pool:
          title: Pool
          type: string
        profile:
          title: Profile
          type: string
        from:
          format: date-time
          title: From
          type: string
        to:
          format: date-time
          title: To
          type: string
        stretch:
          title: Stretch
          type: string
        changes:
          items:
            type: string
          title: Changes
          type: array
        ranked:
          anyOf:
          - type: string
          - type: 'null'
          title: Ranked
        currency:
          title: Currency
          type: string
        traffic:
          items:
            $ref: '#/components/schemas/TrialTraffic'
          title: Traffic
          type: array
        assumptions:
          items:
            type: string
          title: Assumptions
          type: array
        plan:
          anyOf:
          - $ref: '#/components/schemas/TrialPlan'
          - type: 'null'
          default: null
      required:
      - policy
      - replicas
      - classes
      - sizing
      - baseline
      - times_s
      - rate_by_time
      - draws
      - differences
      - split
      - neighbours
      - states
      - burst
      - tenants
      - failure
      - ranking
      - warnings
      - pool
      - profile
      - from
      - to
      - stretch
      - changes
      - ranked
      - currency
      - traffic
      - assumptions
      title: WhatIf
      type: object
  securitySchemes:
    cookieAuth:
      type: apiKey
      in: cookie
      name: loadline
    token:
      type: http
      scheme: bearer
