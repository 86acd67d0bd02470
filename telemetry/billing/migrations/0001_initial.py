import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('fleet', '0001_initial'),
        ('telemetry', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='ExchangeRate',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('currency', models.CharField(help_text='Of the invoice, such as EUR.', max_length=3)),
                ('into', models.CharField(editable=False, max_length=3)),
                ('rate', models.DecimalField(decimal_places=8, help_text="What one unit of it is in the installation's currency.", max_digits=16, validators=[django.core.validators.MinValueValidator(1e-08), django.core.validators.MaxValueValidator(1000000)])),
                ('since', models.DateField(help_text='For invoices of this month and later.', verbose_name='applies from')),
            ],
        ),
        migrations.CreateModel(
            name='InvoiceRule',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('field', models.CharField(choices=[('tag', 'Tag'), ('resource', 'Resource id or name'), ('sku', 'SKU'), ('description', 'Description contains'), ('service', 'Service'), ('sub_account', 'Sub-account')], default='tag', max_length=16, verbose_name='match by')),
                ('tag', models.CharField(blank=True, max_length=200, verbose_name='tag name')),
                ('value', models.CharField(help_text='Case does not matter. End it with * to match the start.', max_length=500)),
                ('hours', models.CharField(choices=[('machine', 'Machine hours'), ('device', 'GPU hours'), ('none', 'Neither: count only the cost')], default='machine', max_length=8, verbose_name='its hours are')),
                ('pool', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='fleet.pool')),
            ],
        ),
        migrations.CreateModel(
            name='ListedPrice',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('values', models.JSONField()),
                ('upload', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='listed_prices', to='telemetry.upload')),
            ],
        ),
        migrations.CreateModel(
            name='Statement',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('batch', models.BigIntegerField()),
                ('month', models.DateField(db_index=True)),
                ('account', models.CharField(blank=True, max_length=300)),
                ('type', models.CharField(max_length=8)),
                ('rows', models.PositiveIntegerField()),
                ('until_s', models.FloatField(null=True)),
                ('digest', models.CharField(max_length=16)),
                ('pool_ids', models.JSONField(default=dict)),
                ('matched', models.JSONField(default=dict)),
                ('matched_by', models.CharField(blank=True, max_length=64)),
                ('upload', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='statements', to='telemetry.upload')),
            ],
        ),
        migrations.CreateModel(
            name='StatementPart',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('data', models.BinaryField()),
                ('statement', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='parts', to='billing.statement')),
            ],
        ),
    ]
